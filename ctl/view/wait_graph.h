/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks of one dump, sorted into chains by who waits for whom. */
#ifndef STKCTL_VIEW_WAIT_GRAPH_H
#define STKCTL_VIEW_WAIT_GRAPH_H

#include "view/lock_name.h"
#include "view/task.h"

#define WAIT_FILE_LOCK \
	(STK_WAIT_WORK + 1) /* a kind of wait that only the tool knows */

struct party {
	struct task task;
	const struct stack *stack; /* the kernel's, then the user's */
	size_t stack_order;
	bool is_listed;
	u64 time;
	bool waits;
	struct stk_wait wait;
	struct lock_name lock;

	/* From wait_graph_sort(). */
	struct party *holder; /* NULL if that is not known */
	struct chain *chain; /* NULL if it is in none */
	bool in_cycle;
	size_t depth; /* from the chain's head; in a cycle, its place in that */
	size_t visit;
};

/* Tasks that all wait, in the end, for one task, one cycle or one lock. */
struct chain {
	struct buf members; /* struct party *, the head first */
	size_t cycle; /* its length; or 0 */
	bool is_listed; /* any member is */
};

/* Empty when zeroed. */
struct wait_graph {
	struct map parties; /* by thread */
	struct map stacks;
	struct map chains;
	struct map
		file_holders; /* a process by process; 0 if there are several */
	struct map threads; /* u32, by process */
	u64 file_time; /* when the holders were read */
};

/* Before the tasks of a dump that has these @settings. */
void wait_graph_begin(struct wait_graph *wait_graph,
		      const struct settings *settings);

void wait_graph_add(struct wait_graph *wait_graph, struct view *view,
		    const struct event *event);

/* Fills in @chains: deadlocks first, and then the largest. */
void wait_graph_sort(struct wait_graph *wait_graph);

/* Leaves it empty and usable. */
void wait_graph_free(struct wait_graph *wait_graph);

#endif /* STKCTL_VIEW_WAIT_GRAPH_H */
