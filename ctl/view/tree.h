/* SPDX-License-Identifier: GPL-2.0 */
/* An event's call tree, with the names and times that every view shows. */
#ifndef STKCTL_VIEW_TREE_H
#define STKCTL_VIEW_TREE_H

#include "record/symtab.h"

struct view;

/* Times are 0 for a call that is unfinished. */
struct node {
	const struct stk_call *call;
	const struct function *function;
	struct node *parent; /* NULL for the root */
	u64 duration;
	u64 self;
};

struct tree {
	bool on_cpu;
	bool raw_times;
	struct buf nodes; /* struct node, in order of entry */
};

/* Replaces the nodes of the view's tree with @event's, if any. They point into @event. */
void tree_load(struct view *view, const struct event *event);

static inline bool node_is_finished(const struct node *node)
{
	return !(node->call->flags & STK_CALL_UNFINISHED);
}

struct call_result {
	u64 value; /* without the bits that its type lacks */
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
