// SPDX-License-Identifier: GPL-2.0
/* funcgraph --summary: all trees merged, with the times of each path. */
#include <stk/netlink.h>

#include "print/histogram.h"
#include "view/call.h"
#include "view/stack.h"

/* All calls that were reached by the same path from a root. A row, by parent, function and values. */
struct merged_call {
	const struct function *function;
	const char *values; /* of a root, as they are printed */
	struct merged_call *first_child; /* in order of first appearance */
	struct merged_call *last_child;
	struct merged_call *next;
	u64 total;
	u64 self;
	u64 unfinished;
	u64 lost;
	u64 incomplete;
	struct histogram durations;
};

struct summary {
	struct view view;
	struct merged_call top; /* the parent of the roots */
	/* The way from a root to the present call. */
	struct merged_call *by_depth[STK_MAX_DEPTH];
};

static struct merged_call *get_merged_call(struct summary *summary,
					   struct merged_call *parent,
					   const struct function *function,
					   const char *values)
{
	const void *key[] = { parent, function, values };
	struct merged_call *merged;

	merged = map_get(&summary->view.rows, key, sizeof(key),
			 sizeof(*merged));
	if (merged->function)
		return merged;

	merged->function = function;
	merged->values = values;
	if (parent->last_child)
		parent->last_child->next = merged;
	else
		parent->first_child = merged;
	parent->last_child = merged;
	return merged;
}

/* One address for equal values; NULL for none. */
static const char *keep_values(struct view *view, const struct event *event)
{
	struct printer text = { .format = view->out.format,
				.after_value = true,
				.is_held = true };
	struct node root = *(const struct node *)view->tree.nodes.data;
	const char *kept = NULL;

	root.notes = NULL;
	call_print_values(view, &text, event, &root);
	if (text.buf.size)
		kept = map_key(map_get(&view->side_rows, text.buf.data,
				       text.buf.size, 0));
	buf_free(&text.buf);
	return kept;
}

static void summary_event(struct view *view, const struct event *event)
{
	struct summary *summary = view_state(view);
	const struct node *node;

	if (!event->tree)
		return;
	buf_for_each(node, &view->tree.nodes) {
		unsigned int depth = node->depth;
		struct merged_call *merged;

		merged = depth ? summary->by_depth[depth - 1] : &summary->top;
		merged = get_merged_call(summary, merged, node->function,
					 depth ? NULL :
						 keep_values(view, event));
		summary->by_depth[depth] = merged;

		merged->total += node->duration;
		merged->self += node->self;
		merged->lost += node->call->lost;
		merged->incomplete += !!node->call->incomplete;
		if (node_is_finished(node))
			histogram_add(&merged->durations, node->duration);
		else
			merged->unfinished++;
	}
}

static void print_usecs(struct printer *out, const char *key, u64 ns, int width)
{
	print_text(out, " ");
	print_time(out, key, ns, NSEC_PER_USEC, width);
}

static void print_tally(struct printer *out, const char *what, u64 count)
{
	if (!count)
		return;
	print_uint_in(out, " (", what, count, " ");
	print_text(out, what);
	print_text(out, ")");
}

static void print_merged_call(struct summary *summary, unsigned int depth)
{
	const struct merged_call *merged = summary->by_depth[depth];
	const struct histogram *durations = &merged->durations;
	struct printer *out = &summary->view.out;
	unsigned int i;

	json_begin(out, "path");
	print_uint(out, "calls", durations->count, 10);
	print_usecs(out, "total_ns", merged->total, 14);
	print_usecs(out, "self_ns", merged->self, 14);
	print_usecs(out, "median_ns", histogram_percentile(durations, 50), 12);
	print_usecs(out, "p99_ns", histogram_percentile(durations, 99), 12);
	print_usecs(out, "max_ns", durations->max, 12);
	for (i = 0; i <= depth; i++)
		print_text(out, "  ");
	print_function(out, merged->function, SHOW_MODULE);
	if (summary->by_depth[0]->values && (!depth || is_json(out))) {
		print_text(out, "(");
		buf_add_str(&out->buf, summary->by_depth[0]->values);
		print_text(out, ")");
	}
	print_tally(out, "unfinished", merged->unfinished);
	print_tally(out, "lost", merged->lost);
	print_tally(out, "incomplete", merged->incomplete);
	print_text(out, "\n");

	json_uint(out, "depth", depth);
	json_open(out, "path", '[');
	for (i = 0; i <= depth; i++)
		json_string(out, NULL, summary->by_depth[i]->function->name);
	json_close(out, ']');
	json_end(out);
}

static void print_children(struct summary *summary,
			   const struct merged_call *parent, unsigned int depth)
{
	struct merged_call *merged;

	for (merged = parent->first_child; merged; merged = merged->next) {
		summary->by_depth[depth] = merged;
		print_merged_call(summary, depth);
		print_children(summary, merged, depth + 1);
	}
}

static void print_histogram(struct printer *out, const struct merged_call *root)
{
	json_begin(out, "histogram");
	print_text(out, "\n");
	print_function(out, root->function, SHOW_MODULE);
	histogram_print(out, &root->durations);
	json_end(out);
}

static void summary_end(struct view *view)
{
	struct summary *summary = view_state(view);
	const struct merged_call *root;

	print_text(
		&view->out,
		"\n     CALLS      TOTAL(us)       SELF(us)   MEDIAN(us)      P99(us)      MAX(us)  FUNCTION\n");
	print_children(summary, &summary->top, 0);
	for (root = summary->top.first_child; root; root = root->next) {
		if (root->durations.count && !root->values)
			print_histogram(&view->out, root);
	}
	tree_print_ending(view);
}

static void summary_free(struct view *view)
{
	size_t i;

	for (i = 0; i < map_count(&view->rows); i++) {
		struct merged_call *merged = map_at(&view->rows, i);

		histogram_free(&merged->durations);
	}
}

const struct view_ops summary_view = {
	.size = sizeof(struct summary),
	.has_hits = true,
	.begin = tree_print_banner,
	.event = summary_event,
	.end = summary_end,
	.free = summary_free,
};
