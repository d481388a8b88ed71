// SPDX-License-Identifier: GPL-2.0
/* Prints goroutines one by one, or those with equal stacks together. */
#include "view/goroutines/hide.h"
#include "view/goroutines/view.h"

#define NSEC_PER_MINUTE (60 * NSEC_PER_SEC)

/* Inlining multiplies frames, and a hostile table could do so without end. */
#define MAX_LINES (1 << 24)

/* A call that is shown. */
struct line {
	const struct go_frame *frame;
	const struct go_call *call;
};

struct group {
	const struct goroutine *first;
	struct buf ids; /* u64 */
	u64 minutes; /* the longest wait */
};

static const struct {
	const char *word;
	const char *text;
} endings[] = {
	[GO_STACK_WHOLE] = { "whole", "" },
	[GO_STACK_CUT] = { "cut",
			   "...stack cut: the rest could not be read...\n" },
	[GO_STACK_RUNNING] = { "unavailable",
			       "\tgoroutine running on other thread; stack unavailable\n" },
	[GO_STACK_MOVING] = { "unavailable",
			      "\tgoroutine kept moving; stack unavailable\n" },
};

/* Returns false if there are too many. */
static bool add_lines(struct go_view *view, const struct goroutine *goroutine,
		      bool all)
{
	const struct go_call *callee = NULL;
	struct line line;
	size_t i, j;

	for (i = 0; i < goroutine->nr_frames; i++) {
		if (buf_count(&view->lines, struct line) >= MAX_LINES)
			return false;
		line.frame = go_dump_frame(view->dump,
					   goroutine->first_frame + i);
		for (j = 0; j < line.frame->location->nr_calls; j++) {
			line.call = &line.frame->location->calls[j];
			if (all ||
			    !go_hides_call(&view->runtime->program, line.call,
					   callee, !view->lines.size))
				buf_add(&view->lines, &line, sizeof(line));
			callee = line.call;
		}
	}
	return true;
}

/* Like Go, this shows everything rather than nothing. */
static enum go_stack choose_lines(struct go_view *view,
				  const struct goroutine *goroutine)
{
	bool fits;

	view->lines.size = 0;
	fits = add_lines(view, goroutine, view->shows_system);
	if (!view->lines.size)
		fits = add_lines(view, goroutine, true);
	return fits ? goroutine->stack : GO_STACK_CUT;
}

static u64 minutes_of(const struct go_view *view, const struct go_g *g)
{
	u64 status = go_status_of(g);

	if (!g->wait_since || (status != GO_WAITING && status != GO_SYSCALL))
		return 0;
	return sub_u64(view->dump->time, g->wait_since) / NSEC_PER_MINUTE;
}

static void print_state(struct go_view *view, const struct go_g *g, u64 minutes)
{
	bool is_leaked = go_status_of(g) == GO_LEAKED;
	struct printer *out = &view->out;
	char state[GO_MAX_STATE];

	go_program_state(&view->runtime->program, g, state);
	print_text(out, " [");
	print_string(out, "state", state, 0);
	print_text(out, is_leaked ? " (leaked)" : "");
	print_text(out,
		   g->status & GO_SCANNED && !view->groups ? " (scan)" : "");
	if (minutes) {
		print_text(out, view->groups ? ", up to " : ", ");
		print_uint(out, "minutes", minutes, 0);
		print_text(out, " minutes");
	}
	print_text(out, g->locked_thread ? ", locked to thread" : "");
	print_text(out, "]:");
	json_flag(out, "leaked", is_json(out) && is_leaked);
	json_flag(out, "locked", is_json(out) && g->locked_thread);
}

/* Go shortens the type arguments of a generic function. */
static void print_function(struct go_view *view, const char *name)
{
	const char *open = strchr(name, '['), *close = strrchr(name, ']');

	if (open && close && open < close) {
		view->scratch.size = 0;
		buf_add(&view->scratch, name, open - name);
		buf_add_str(&view->scratch, "[...");
		buf_add_str(&view->scratch, close);
		name = buf_str(&view->scratch);
	} else if (!strcmp(name, "runtime.gopanic")) {
		name = "panic";
	}
	print_string(&view->out, "function", name, 0);
}

static void print_source(struct printer *out, const struct go_call *call,
			 u32 offset)
{
	print_text(out, "\n\t");
	print_string(out, "file", call->source, 0);
	print_text(out, ":");
	print_uint(out, "line", call->line, 0);
	if (offset) {
		print_text(out, " +0x");
		print_hex(out, "offset", offset, 0);
	}
	print_text(out, "\n");
}

static void print_line(struct go_view *view, const struct line *line)
{
	const struct go_location *location = line->frame->location;
	bool is_inlined = line->call !=
			  &location->calls[location->nr_calls - 1];
	struct printer *out = &view->out;

	json_open(out, NULL, '{');
	print_function(view, line->call->function);
	print_text(out, "(");
	if (is_inlined || view->groups)
		print_text(out, "...");
	else
		print_string(out, "args",
			     view->dump->stacks.text.data + line->frame->args,
			     0);
	print_text(out, ")");
	print_source(out, line->call, is_inlined ? 0 : location->offset);
	json_flag(out, "inlined", is_json(out) && is_inlined);
	json_close(out, '}');
	print_spill(out);
}

static void print_creator(struct go_view *view, const struct go_g *g)
{
	struct go_program *program = &view->runtime->program;
	const struct go_location *location = go_location_get(
		program, g->creator_pc - view->runtime->bias, false);
	struct printer *out = &view->out;
	const struct go_call *outer;

	if (!location || g->id == 1)
		return;
	outer = &location->calls[location->nr_calls - 1];
	if (!view->shows_system && go_hides_call(program, outer, NULL, false))
		return;

	json_open(out, "created_by", '{');
	print_text(out, "created by ");
	print_function(view, outer->function);
	if (g->parent_id && !view->groups) {
		print_text(out, " in goroutine ");
		print_uint(out, "goroutine", g->parent_id, 0);
	}
	print_source(out, &location->calls[0], location->offset);
	json_close(out, '}');
}

static void begin_item(struct go_view *view, const char *type)
{
	print_text(&view->out, view->has_printed ? "\n" : "");
	view->has_printed = true;
	json_begin(&view->out, type);
}

/* Ends the item. */
static void print_stack(struct go_view *view, const struct goroutine *goroutine,
			size_t count)
{
	enum go_stack stack = choose_lines(view, goroutine);
	struct printer *out = &view->out;
	const struct line *line;

	print_text(out, "\n");
	json_string(out, "stack", endings[stack].word);
	json_open(out, "frames", '[');
	buf_for_each(line, &view->lines)
		print_line(view, line);
	json_close(out, ']');
	print_text(out, endings[stack].text);
	print_creator(view, &goroutine->g);
	json_end(out);

	view->nr_goroutines += count;
	if (stack == GO_STACK_CUT)
		view->nr_cut += count;
	else if (stack != GO_STACK_WHOLE)
		view->nr_unavailable += count;
}

static void print_goroutine(struct go_view *view,
			    const struct goroutine *goroutine)
{
	begin_item(view, "goroutine");
	print_text(&view->out, "goroutine ");
	print_uint(&view->out, "id", goroutine->g.id, 0);
	print_state(view, &goroutine->g, minutes_of(view, &goroutine->g));
	print_stack(view, goroutine, 1);
}

static void print_group(struct go_view *view, const struct group *group)
{
	size_t count = buf_count(&group->ids, u64);
	struct printer *out = &view->out;
	const u64 *id;

	begin_item(view, "goroutines");
	print_uint(out, "count", count, 0);
	print_text(out, count == 1 ? " goroutine" : " goroutines");
	print_state(view, &group->first->g, group->minutes);
	json_open(out, "ids", '[');
	buf_for_each(id, &group->ids) {
		print_text(out, " ");
		print_uint(out, NULL, *id, 0);
	}
	json_close(out, ']');
	print_stack(view, group->first, count);
}

/* The key is all that print_group() shows of the first member. */
static void add_to_group(struct go_view *view, struct map *groups,
			 const struct goroutine *goroutine)
{
	const struct go_g *g = &goroutine->g;
	u64 traits[] = { choose_lines(view, goroutine), go_status_of(g),
			 !!g->locked_thread, g->creator_pc };
	struct buf *key = &view->scratch;
	char state[GO_MAX_STATE];
	const struct line *line;
	struct group *group;

	go_program_state(&view->runtime->program, g, state);
	key->size = 0;
	buf_add(key, traits, sizeof(traits));
	buf_add(key, state, strlen(state) + 1);
	buf_for_each(line, &view->lines)
		buf_add(key, &line->call, sizeof(line->call));

	group = map_get(groups, key->data, key->size, sizeof(*group));
	group->first = group->first ?: goroutine;
	group->minutes = max_u64(group->minutes, minutes_of(view, g));
	buf_add(&group->ids, &g->id, sizeof(g->id));
}

static int compare_groups(const void *a, const void *b)
{
	const struct group *left = a, *right = b;

	return compare_u64(right->ids.size, left->ids.size);
}

int go_view_print(struct go_view *view)
{
	const struct goroutine *goroutine;
	struct map __free(map) groups = {};
	size_t i;

	buf_for_each(goroutine, &view->dump->goroutines) {
		if (!goroutine_is_alive(goroutine) ||
		    (!view->shows_system &&
		     go_hides_goroutine(view->runtime, view->dump, goroutine)))
			continue;
		if (view->groups)
			add_to_group(view, &groups, goroutine);
		else
			print_goroutine(view, goroutine);
	}

	map_sort(&groups, compare_groups);
	for (i = 0; i < map_count(&groups); i++) {
		struct group *group = map_at(&groups, i);

		print_group(view, group);
		buf_free(&group->ids);
	}
	return print_flush(&view->out);
}

void go_view_free(struct go_view *view)
{
	buf_free(&view->lines);
	buf_free(&view->scratch);
	buf_free(&view->out.buf);
}
