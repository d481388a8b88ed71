// SPDX-License-Identifier: GPL-2.0
/* Adds up a stream by function, object or task, and prints that as a table. */
#include <fnmatch.h>

#include "target/target.h"
#include "util/error.h"
#include "view/shares.h"
#include "view/stack.h"

#define OBJECT_WIDTH 20

static const char *const by_names[] = {
	[BY_FUNCTION] = "function", [BY_OBJECT] = "object", [BY_TASK] = "task"
};

int shares_parse_by(const char *name, enum share_by *by)
{
	for (*by = BY_FUNCTION; *by < ARRAY_SIZE(by_names); ++*by) {
		if (!*name || !strcmp(name, by_names[*by]))
			return 0;
	}
	*by = BY_FUNCTION;
	return fail_usage(
		"'%s' is nothing to add up by; choose function, object or task",
		name);
}

bool function_matches(const char *pattern, const char *name)
{
	char *stem __free(pointer) = xstrndup(name, strcspn(name, "("));
	bool found = !strcmp(pattern, name) || !fnmatch(pattern, name, 0) ||
		     !fnmatch(pattern, stem, 0),
	     is_part;

	stem[ksym_stem(stem, &is_part)] = '\0';
	return found || !fnmatch(pattern, stem, 0);
}

bool share_matches(const char *pattern, const struct share *share)
{
	return function_matches(pattern, *share->name ?
						 share->name :
						 basename(share->object));
}

static void add_object(struct buf *key, const struct step *step)
{
	const char *module = step->function ? step->function->module : "";

	if (step->kind == KIND_KERNEL) {
		buf_add_char(key, '[');
		buf_add_str(key, *module ? module : "kernel");
		buf_add_char(key, ']');
	} else if (step->function) {
		buf_add_str(key, *module		? module :
				 step->kind == KIND_JIT ? "[jit]" :
							  UNKNOWN_NAME);
	}
}

/* The key is whether it is a task, its two ids, the object and the name. */
static struct share *share_of(struct shares *shares, const struct step *step)
{
	const struct stk_who *who = step->kind == KIND_TASK ?
					    shares->view.paths.event->who :
					    NULL;
	u32 ids[] = { step->kind == KIND_TASK, who ? who->tgid : 0,
		      who ? who->tid : 0 };
	struct buf *key = &shares->view.key;
	struct share *share;

	key->size = 0;
	buf_add(key, ids, sizeof(ids));
	add_object(key, step);
	buf_add_char(key, '\0');
	if (shares->by != BY_OBJECT || !step->function)
		buf_add_str(key, who && *who->comm ? who->comm : step->name);
	share = map_get(&shares->all, key->data, key->size, sizeof(*share));
	if (!share->name) {
		share->object = (const char *)map_key(share) + sizeof(ids);
		share->name = share->object + strlen(share->object) + 1;
		share->function = step->function;
		share->is_task = ids[0];
		share->pid = ids[1];
		share->tid = ids[2];
	}
	return share;
}

static void add_step(struct shares *shares, const struct step *step)
{
	struct share *share = share_of(shares, step);
	struct buf *route = &shares->view.list;
	struct share *const *steps = (const void *)route->data;

	if (shares->by != BY_OBJECT || !route->size ||
	    steps[buf_count(route, void *) - 1] != share)
		buf_add(route, &share, sizeof(void *));
}

/* An event that has no stack is still of some function or tracepoint. */
static void add_hit(struct shares *shares)
{
	const struct event *event = shares->view.paths.event;
	struct step step = { .name = hits_name(&shares->view, event) ?:
					     "[no stack]",
			     .kind = KIND_NOTE };

	if (event->hit && event->hit->address) {
		step.kind = KIND_KERNEL;
		step.function = view_frame(&shares->view, event,
					   event->hit->address, false)
					->function;
	}
	add_step(shares, &step);
}

/* Puts it in the view's list. */
static void make_route(struct shares *shares, const struct path *path)
{
	const struct step *step = path->steps, *end = step + path->nr_steps;

	shares->view.list.size = 0;
	add_step(shares, step->kind == KIND_TASK ?
				 step++ :
				 &(struct step){ .name = UNKNOWN_NAME,
						 .kind = KIND_TASK });
	if (shares->by == BY_TASK)
		return;
	/* A waker's stack follows "--". */
	for (; step < end &&
	       (step->kind != KIND_NOTE || strcmp(step->name, "--"));
	     step++) {
		if (step->kind != KIND_NOTE || strcmp(step->name, "-"))
			add_step(shares, step);
	}
	if (buf_count(&shares->view.list, void *) == 1)
		add_hit(shares);
}

void shares_path(struct view *view, const struct path *path)
{
	struct shares *shares = view_state(view);
	struct share *const *share;
	struct route *route;

	make_route(shares, path);
	route = map_get(&shares->routes, shares->view.list.data,
			shares->view.list.size, sizeof(*route));
	route->length = buf_count(&shares->view.list, void *);
	route->value += path->value;
	shares->sum += path->value;
	shares->nr_paths++;
	buf_for_each(share, &shares->view.list) {
		if ((*share)->counted_in != shares->nr_paths &&
		    (*share)->is_task == (shares->by == BY_TASK))
			(*share)->total += path->value;
		(*share)->counted_in = shares->nr_paths;
	}
	share[-1]->self += path->value;
}

void shares_begin(struct view *view)
{
	struct shares *shares = view_state(view);

	shares_parse_by(settings_get(&view->settings, "by"), &shares->by);
}

void shares_clear(struct shares *shares)
{
	size_t i;

	for (i = 0; i < map_count(&shares->all); i++) {
		struct share *share = map_at(&shares->all, i);

		share->self = 0;
		share->total = 0;
	}
	map_free(&shares->routes);
	shares->sum = 0;
}

static int largest_first(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return compare_u64(b->self, a->self)	       ?:
		       compare_u64(b->total, a->total) ?:
							 strcmp(a->name, b->name);
}

size_t shares_sort(struct shares *shares)
{
	size_t count = 0;

	map_sort(&shares->all, largest_first);
	while (count < map_count(&shares->all) &&
	       ((struct share *)map_at(&shares->all, count))->total)
		count++;
	return count;
}

void shares_print_sum(const struct shares *shares, struct printer *out)
{
	const struct meaning *meaning = shares->view.meaning;

	json_begin(out, "sum");
	print_uint_in(out, "# ", "value", meaning_scale(meaning, shares->sum),
		      " ");
	print_string(out, "unit", meaning->unit, 0);
	print_end(out);
}

void shares_print_titles(const struct shares *shares, struct printer *out)
{
	static const char *const titles[] = {
		[BY_FUNCTION] = "OBJECT               FUNCTION\n",
		[BY_OBJECT] = "OBJECT\n",
		[BY_TASK] = "TASK\n"
	};

	print_text(out, "  SELF%  TOTAL%       SELF      TOTAL  ");
	print_text(out, titles[shares->by]);
}

void share_print_name(struct printer *out, const struct share *share,
		      int object_width)
{
	if (share->is_task) {
		print_process(out, share->name, share->pid, share->tid);
	} else if (!*share->name) {
		print_string(out, "object", share->object, 0);
	} else if (is_json(out)) {
		json_string(out, share->function ? "function" : "note",
			    share->name);
		if (share->function)
			json_string(out, "object", share->object);
	} else {
		if (object_width) {
			print_string(out, NULL,
				     *share->object ? basename(share->object) :
						      "-",
				     -object_width);
			print_text(out, " ");
		}
		print_string(out, NULL, share->name, 0);
	}
}

void shares_print_row(const struct shares *shares, struct printer *out,
		      const struct share *share)
{
	const struct meaning *meaning = shares->view.meaning;

	json_begin(out, "share");
	print_percent(out, "self_percent", share->self, shares->sum, 7);
	print_percent(out, "total_percent", share->total, shares->sum, 8);
	print_text(out, " ");
	print_uint(out, "self", meaning_scale(meaning, share->self), 10);
	print_text(out, " ");
	print_uint(out, "total", meaning_scale(meaning, share->total), 10);
	print_text(out, "  ");
	share_print_name(out, share,
			 shares->by == BY_FUNCTION ? OBJECT_WIDTH : 0);
	print_end(out);
}

void shares_free(struct view *view)
{
	struct shares *shares = view_state(view);

	map_free(&shares->all);
	map_free(&shares->routes);
}
