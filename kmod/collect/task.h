/* SPDX-License-Identifier: GPL-2.0 */
/* Describes any task, whether it sleeps, waits for a CPU or runs. */
#ifndef STK_COLLECT_TASK_H
#define STK_COLLECT_TASK_H

#include <linux/sched.h>

#include "collect/event.h"

#define STK_LOCK_NAME_LEN 64
#define STK_MAX_LOCKS 48
#define STK_TASK_MAX                                                          \
	(STK_EVENT_MAX + sizeof(struct stk_state) + sizeof(struct stk_work) + \
	 STK_MAX_LOCKS * (sizeof(struct stk_lock) + STK_LOCK_NAME_LEN))

struct stk_task_desc {
	struct stk_event *event; /* room for STK_TASK_MAX bytes */
	struct pid_namespace *ns;
	/* For user stacks, with STK_USTACK_ROOM(@max_words) more; or NULL. */
	const struct stk_collector *user;
	unsigned int max_words;
	bool is_event; /* of a capture, which needs no leave to read a process */
	u64 locked_space; /* not worth waiting for again */
	/* Results: the parts in @event. */
	const struct stk_who *who;
	const struct stk_state *state;
	const struct stk_kstack *kstack; /* if one was asked for */
};

/*
 * A reference to the task with the lowest id from *@id on, or NULL if that id has none.
 * Moves *@id past it, and to 0 after the last.
 */
struct task_struct *stk_task_next(int *id, struct pid_namespace *ns,
				  const struct stk_filter *filter,
				  bool *passes);

/* The bounds of the time since a task last ran, in ns. On most kernels they are equal. */
struct stk_blocked {
	u64 least;
	u64 most;
};

/* Any context, with a reference to @task. */
struct stk_blocked stk_task_blocked(struct task_struct *task);
/* Whether it is runnable, works for a workqueue or holds a lock. */
bool stk_task_busy(struct task_struct *task);

/* These may sleep, and fill in the event but for its flags. */
void stk_task_describe(struct stk_task_desc *desc, struct task_struct *task,
		       bool with_stack);
/* The task that @cpu runs. -ENXIO if it is offline; -ETIMEDOUT if it is stuck. */
int stk_task_describe_cpu(struct stk_task_desc *desc, unsigned int cpu);

#endif /* STK_COLLECT_TASK_H */
