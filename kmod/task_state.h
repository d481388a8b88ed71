/* SPDX-License-Identifier: GPL-2.0 */
/* Two questions about another task. Any context. */
#ifndef STK_TASK_STATE_H
#define STK_TASK_STATE_H

#include <linux/sched.h>

/* If not, all that the task wrote before it was switched out is visible. */
static inline bool stk_task_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* Pairs with the scheduler's release in finish_task(). */
	return smp_load_acquire(&task->on_cpu);
#else
	return task == current;
#endif
}

/* It has exited, and will not be switched in again. */
static inline bool stk_task_dead(const struct task_struct *task)
{
	return READ_ONCE(task->__state) & TASK_DEAD;
}

#endif /* STK_TASK_STATE_H */
