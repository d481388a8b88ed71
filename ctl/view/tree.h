/* SPDX-License-Identifier: GPL-2.0 */
/* An event's call tree, with the names and times that every view shows. */
#ifndef STKCTL_VIEW_TREE_H
#define STKCTL_VIEW_TREE_H

#include "record/symtab.h"

struct view;

struct step_link {
	const struct stk_note *note;
	const struct step_link *next; /* of the same call */
	u32 before; /* the index in the event of the next call to be entered */
};

struct call_notes {
	const struct stk_note *call; /* followed by its arguments */
	u32 nr_arguments;
	const struct step_link *first_step;
	struct step_link *last_step;
};

/* Times are 0 for a call that is unfinished. */
struct node {
	const struct stk_call *call;
	const struct function *function;
	struct node *parent; /* NULL for the root */
	const struct call_notes *notes; /* or NULL */
	u32 size; /* with the nodes beneath it, after tree_count_sizes() */
	u16 depth; /* below the root that is shown */
	u16 blame; /* enum blame */
	u64 duration;
	u64 self;
};

struct tree {
	bool on_cpu;
	bool raw_times;
	struct buf nodes; /* struct node, in order of entry */
	struct buf notes, links; /* that they point to */
};

/* Replaces the nodes of the view's tree with @event's, if any. They point into @event. */
void tree_load(struct view *view, const struct event *event);

void tree_count_sizes(struct buf *nodes);
void tree_free(struct tree *tree);

#define for_each_child(child, node)                             \
	for (child = (node) + 1; child < (node) + (node)->size; \
	     child += child->size)

static inline bool node_is_finished(const struct node *node)
{
	return !(node->call->flags & STK_CALL_UNFINISHED);
}

struct call_result {
	u64 value; /* without the bits that its type lacks */
	struct word_type type;
	u32 error; /* the errno, or 0 */
	bool is_guess; /* that there is a value, or that it is an error */
};

/* What the finished @node of @event returned. False if it is void. */
bool node_result(const struct node *node, const struct view *view,
		 const struct event *event, struct call_result *result);

/* perf-tools' lines before and after the trees; nothing in JSON. */
void tree_print_banner(struct view *view);
void tree_print_ending(struct view *view);

#endif /* STKCTL_VIEW_TREE_H */
