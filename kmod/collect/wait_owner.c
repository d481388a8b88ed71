// SPDX-License-Identifier: GPL-2.0
/* Finds the worker that a task is flushing, and the owner of the rt_mutex that it is blocked on. */

#include <linux/kthread.h>
#include <linux/workqueue.h>

#include "collect/wait_search.h"

#define STK_MAX_LINKED_WORK 256
#define STK_WORKER_SIZE 256 /* more than any kernel has before its task */
#define STK_PI_WAITER_WORDS 16

/* Under RCU. The worker whose list of scheduled items has its head at @head; or NULL. */
static struct task_struct *stk_wait_worker_at(unsigned long head)
{
	struct task_struct *worker;
	unsigned long address;

	/* In struct worker, the task follows that head. */
	if (!stk_wait_read(&address, head + sizeof(struct list_head)))
		return NULL;
	worker = stk_wait_task(address);
	return worker && worker->flags & PF_WQ_WORKER &&
			       head - (unsigned long)stk_kthread_data(worker) <
				       STK_WORKER_SIZE ?
		       worker :
		       NULL;
}

/* The same for the list that @entry is on, which is a pool's until the item begins. */
static struct task_struct *stk_wait_worker_of(unsigned long entry)
{
	struct task_struct *worker = NULL;
	unsigned long at = entry, back;
	struct list_head link;
	int left;

	for (left = STK_MAX_LINKED_WORK; left && !worker; left--) {
		if (!stk_wait_read(&link, at) ||
		    !stk_wait_read(&back, (unsigned long)link.prev) ||
		    back != at)
			return NULL;
		at = (unsigned long)link.prev;
		if (at == entry)
			return NULL;
		worker = stk_wait_worker_at(at);
	}
	return worker;
}

/* A flush queues an item on its own stack behind the one that it waits for. */
bool stk_wait_find_work(struct stk_wait_search *search, struct stk_wait *wait,
			struct task_struct *task, struct pid_namespace *ns)
{
	struct task_struct *worker;
	unsigned long entry = 0, back;
	unsigned int i;

	if (!stk_wait_copy_stack(search, task))
		return false;
	for (i = 0; !entry && i + sizeof(struct work_struct) / sizeof(long) <=
				      STK_STACK_WORDS;
	     i++) {
		const struct work_struct *work =
			(const void *)&search->words[i];
		unsigned long own = search->base + i * sizeof(long) +
				    offsetof(struct work_struct, entry);

		if (stk_wait_read(&back, (unsigned long)work->entry.prev) &&
		    back == own && (unsigned long)work->entry.prev != own &&
		    stk_symbol_lookup(&search->name,
				      (unsigned long)work->func) &&
		    !strcmp(search->name.function, "wq_barrier_func"))
			entry = own;
	}
	rcu_read_lock();
	worker = entry ? stk_wait_worker_of(entry) : NULL;
	/* Had it got past the item meanwhile, it would have woken @task. */
	if (worker)
		stk_wait_name_holder(wait, worker, ns);
	rcu_read_unlock();
	return entry;
}

/* An rt_mutex with a waiter has bit 0 set beside its owner, who has that waiter in a tree. */
static bool stk_wait_try_pi_lock(struct stk_wait *wait, unsigned long lock,
				 struct pid_namespace *ns)
{
	struct task_struct *holder;
	unsigned long owner, again;

	if (!stk_wait_read(&owner, lock + STK_PI_OWNER) || !(owner & 1))
		return false;
	rcu_read_lock();
	holder = stk_wait_task(owner & ~1UL);
	if (holder && stk_task_has_pi_waiters(holder))
		stk_wait_name_holder(wait, holder, ns);
	rcu_read_unlock();
	/* It held the lock while it was looked at. */
	smp_rmb();
	if (!stk_wait_read(&again, lock + STK_PI_OWNER) || again != owner) {
		wait->holder = 0;
		wait->header.flags = 0;
	}
	return holder;
}

/* A waiter has its lock right after its task. Its earlier fields may hold an old copy of that. */
void stk_wait_find_pi_owner(struct stk_wait_search *search,
			    struct stk_wait *wait, struct task_struct *task,
			    struct pid_namespace *ns)
{
	unsigned long waiter = stk_task_pi_waiter(task);
	unsigned long i = (waiter - search->base) / sizeof(long);
	unsigned long end = min_t(unsigned long, i + STK_PI_WAITER_WORDS,
				  STK_STACK_WORDS - 1);

	for (; waiter && i < end && !wait->address; i++) {
		if (search->words[i] == (unsigned long)task &&
		    stk_wait_try_pi_lock(wait, search->words[i + 1], ns))
			wait->address = search->words[i + 1];
	}
}
