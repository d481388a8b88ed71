/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the mutex or rwsem that a task has been waiting for, and who holds it. */
#ifndef STK_COLLECT_WAIT_H
#define STK_COLLECT_WAIT_H

#include "collect/task.h"

struct stk_wait_search;

/* May sleep. Free it with kvfree(). */
struct stk_wait_search *stk_wait_search_create(void);

/*
 * May sleep. If the stack of @portrait shows that @task waits for a lock, adds a struct
 * stk_wait to the event, which has room for it.
 */
void stk_wait_describe(struct stk_wait_search *search,
		       struct stk_portrait *portrait, struct task_struct *task);

#endif /* STK_COLLECT_WAIT_H */
