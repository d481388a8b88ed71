/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about another task. Any context. */
#ifndef STK_BASE_TASK_STATE_H
#define STK_BASE_TASK_STATE_H

#include <linux/sched.h>

static inline unsigned long stk_task_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* Whether a task that was off its CPU, after @switches, has been ever since. */
static inline bool stk_task_stayed_out(const struct task_struct *task,
				       unsigned long switches)
{
	/* Read its stack before asking whether that was in use. */
	smp_rmb();
	return !stk_task_on_cpu(task) && stk_task_switches(task) == switches;
}

/* It has exited, and will not be switched in again. */
static inline bool stk_task_dead(const struct task_struct *task)
{
	return READ_ONCE(stk_task_state(task)) & TASK_DEAD;
}

#endif /* STK_BASE_TASK_STATE_H */
