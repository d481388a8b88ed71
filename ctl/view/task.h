/* SPDX-License-Identifier: GPL-2.0 */
/* One thread of a task dump. */
#ifndef STKCTL_VIEW_TASK_H
#define STKCTL_VIEW_TASK_H

#include "view/stack.h"

/* Frames of a task dump look as they do in the kernel's log. */
#define TASK_DETAILS (SHOW_OFFSET | SHOW_SIZE | SHOW_MODULE)

/* A copy that outlives its event. */
struct task {
	struct stk_who who;
	struct stk_state state;
	u32 cpu;
	const struct function *work; /* NULL unless it is a busy worker */
	char workqueue[STK_WORKQUEUE_LEN];
};

/* Parts that @event lacks are zeroed. */
void task_load(struct task *task, struct view *view, const struct event *event);

void print_task_state(struct printer *out, const struct task *task);

/* The queue and the function of a busy worker. */
void print_task_work(struct printer *out, const struct task *task);

/* The lines above a task's stack. */
void print_task(struct printer *out, const struct task *task,
		bool blocked_time);

/* Its kernel stack, and the user stack that follows that. */
void print_task_trace(struct printer *out, const struct stack *stack);

/* "comm [tid]" */
void print_who(struct printer *out, const struct stk_who *who);

#endif /* STKCTL_VIEW_TASK_H */
