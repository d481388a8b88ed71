// SPDX-License-Identifier: GPL-2.0
/* The folded view of any stream: "outer;inner value", for flame graphs. */
#include <stk/netlink.h>

#include "util/escape.h"
#include "view/stack.h"
#include "view/tree.h"

struct folded {
	struct view view;
	struct tree tree;
	bool offsets;
	bool delimited;
	bool user_only;
	struct map values; /* u64, by line */
	struct buf line; /* each frame with a ';' after it */
	struct buf stack;
	size_t ends[STK_MAX_DEPTH +
		    1]; /* of @line, before a call of each depth */
};

static struct folded *to_folded(struct view *view)
{
	return container_of(view, struct folded, view);
}

static void folded_begin(struct view *view)
{
	struct folded *folded = to_folded(view);

	tree_init(&folded->tree, view);
	folded->offsets = view_has(view, "offset");
	folded->delimited = view_has(view, "delimited");
	folded->user_only = !strcmp(settings_get(&view->settings, "command"),
				    "pstack") &&
			    !view_has(view, "kernel");
}

static void add_name(struct folded *folded, const char *name)
{
	escape(&folded->line, name, ESCAPE_FOLDED);
	buf_add_char(&folded->line, ';');
}

static void add_frame(struct folded *folded, const struct frame *frame)
{
	escape(&folded->line, frame->function->name, ESCAPE_FOLDED);
	if (folded->offsets && (frame->size || frame->offset)) {
		buf_add_str(&folded->line, "+0x");
		buf_add_hex(&folded->line, frame->offset, 1);
	}
	buf_add_char(&folded->line, ';');
}

/* Adds all but the @skip innermost frames. */
static void add_frames(struct folded *folded, const struct stack *stack,
		       u32 skip)
{
	u32 i;

	if (stack_note(stack))
		add_name(folded, stack_note(stack));
	for (i = stack->nr_frames; i > skip; i--)
		add_frame(folded, stack->frames[i - 1]);
	folded->stack.size = 0;
}

static void add_stack(struct folded *folded, const struct event *event,
		      u32 skip)
{
	add_frames(folded,
		   stack_load(&folded->view, event, SHOW_OFFSET,
			      &folded->stack),
		   skip);
}

static void count_line(struct folded *folded, u64 value)
{
	u64 *sum = map_get(&folded->values, folded->line.data,
			   folded->line.size - 1, sizeof(*sum));

	*sum += value;
}

static void fold_tree(struct folded *folded, const struct event *event)
{
	const struct node *node;

	add_stack(folded, event, 1); /* its first frame is the root */
	folded->ends[0] = folded->line.size;

	tree_load(&folded->tree, &folded->view, event);
	buf_for_each(node, &folded->tree.nodes) {
		folded->line.size = folded->ends[node->call->depth];
		add_name(folded, node->function->name);
		folded->ends[node->call->depth + 1] = folded->line.size;
		if (node_is_finished(node))
			count_line(folded, node->self);
	}
}

static void fold_stack(struct folded *folded, const struct event *event)
{
	bool has_comm = event->who && *event->who->comm;

	add_name(folded, has_comm ? event->who->comm : "[unknown]");
	add_frames(folded,
		   stack_load_user(&folded->view, event, SHOW_OFFSET,
				   &folded->stack),
		   0);
	if (folded->delimited)
		add_name(folded, "-");
	/* The user frames already say that a task is running there. */
	if (!event->ustack ||
	    (!folded->user_only && event->kstack &&
	     !(event->kstack->header.flags & STK_KSTACK_IN_USER)))
		add_stack(folded, event, 0);
	count_line(folded, event->value);
}

static void folded_event(struct view *view, const struct event *event)
{
	struct folded *folded = to_folded(view);

	folded->line.size = 0;
	if (event->tree)
		fold_tree(folded, event);
	else if (event_is_listed(event))
		fold_stack(folded, event);
}

static int compare_lines(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)a, *(const u64 *)b) ?:
		       strcmp(map_key(a), map_key(b));
}

static void folded_print(struct view *view)
{
	struct map *values = &to_folded(view)->values;
	size_t i;

	map_sort(values, compare_lines);
	for (i = 0; i < map_count(values); i++) {
		const u64 *value = map_at(values, i);

		print_text(&view->out, map_key(value));
		print_text(&view->out, " ");
		print_uint(&view->out, NULL, *value, 0);
		print_text(&view->out, "\n");
		print_spill(&view->out);
	}
	map_free(values);
}

static void folded_free(struct view *view)
{
	struct folded *folded = to_folded(view);

	tree_free(&folded->tree);
	map_free(&folded->values);
	buf_free(&folded->line);
	buf_free(&folded->stack);
}

const struct view_ops folded_view = {
	.size = sizeof(struct folded),
	.begin = folded_begin,
	.event = folded_event,
	.interval = folded_print,
	.end = folded_print,
	.free = folded_free,
};
