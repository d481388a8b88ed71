/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the mutex or rwsem that a task has been waiting for, and who holds it. */
#ifndef STK_COLLECT_WAIT_H
#define STK_COLLECT_WAIT_H

#include "collect/task.h"

struct stk_wait_search;

/* May sleep. Free it with kvfree(). */
struct stk_wait_search *stk_wait_search_create(void);

/*
 * The kind of lock that a sleeper with this stack waits for, or 0. With a kind, *@waiting is the
 * first frame outside the scheduler.
 */
enum stk_lock_kind stk_wait_kind(struct stk_wait_search *search,
				 const struct stk_kstack *kstack,
				 const u64 **waiting);

/* May sleep. That lock's address, or 0. It holds only if @task has not run meanwhile. */
unsigned long stk_wait_lock(struct stk_wait_search *search,
			    struct task_struct *task, enum stk_lock_kind kind);

/*
 * May sleep. If the stack of @desc shows that @task waits for a lock, adds a struct
 * stk_wait to the event, which has room for it.
 */
void stk_wait_describe(struct stk_wait_search *search,
		       struct stk_task_desc *desc, struct task_struct *task);

#endif /* STK_COLLECT_WAIT_H */
