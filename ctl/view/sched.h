/* SPDX-License-Identifier: GPL-2.0 */
/* The ending of a task dump: run queues, busy workers and held locks. */
#ifndef STKCTL_VIEW_SCHED_H
#define STKCTL_VIEW_SCHED_H

#include "view/task.h"

/* Empty when zeroed. */
struct sched {
	struct buf runners;
	struct buf workers;
	struct buf locks;
};

/* Keeps what the ending needs of @event, from which @task was loaded. */
void sched_add(struct sched *sched, struct view *view,
	       const struct event *event, const struct task *task);

void sched_print(struct sched *sched, struct view *view);
void sched_free(struct sched *sched);

#endif /* STKCTL_VIEW_SCHED_H */
