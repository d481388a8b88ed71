/* SPDX-License-Identifier: GPL-2.0 */
/* What the searches for a lock share: wait.c for the usual kernel, rt_wait.c for a real-time one. */
#ifndef STK_COLLECT_WAIT_SEARCH_H
#define STK_COLLECT_WAIT_SEARCH_H

#include "arch/nofault.h"
#include "collect/wait.h"
#include "compat/locks.h"
#include "symbol/symbol.h"

#define STK_STACK_WORDS (THREAD_SIZE / sizeof(long))

struct stk_wait_search {
	struct stk_name name;
	struct stk_lock_layout layout;
	unsigned long base; /* of the stack that @words is a copy of */
	unsigned long words[STK_STACK_WORDS];
};

#define stk_wait_read(to, address) stk_read_kernel(to, address, sizeof(*(to)))

bool stk_wait_copy_stack(struct stk_wait_search *search,
			 struct task_struct *task);

/* Both under RCU. The first gives the task at @address, or NULL if there is none. */
struct task_struct *stk_wait_task(unsigned long address);
void stk_wait_name_holder(struct stk_wait *wait, struct task_struct *holder,
			  struct pid_namespace *ns);

/* Fills in the worker that @task waits for, if it runs the item. False if @task flushes none. */
bool stk_wait_find_work(struct stk_wait_search *search, struct stk_wait *wait,
			struct task_struct *task, struct pid_namespace *ns);
/* With STK_CAN_FIND_PI_OWNER, and a copy of the stack: the rt_mutex, and its owner. */
void stk_wait_find_pi_owner(struct stk_wait_search *search,
			    struct stk_wait *wait, struct task_struct *task,
			    struct pid_namespace *ns);

/* With STK_CAN_FIND_RT_LOCKS. The kind that a sleeper with this stack waits for, or 0. */
enum stk_lock_kind stk_rt_wait_kind(struct stk_wait_search *search,
				    const struct stk_kstack *kstack);
/* Fills in what can be verified of @wait, which has its kind. */
void stk_rt_wait_find(struct stk_wait_search *search, struct stk_wait *wait,
		      struct task_struct *task, struct pid_namespace *ns);

#endif /* STK_COLLECT_WAIT_SEARCH_H */
