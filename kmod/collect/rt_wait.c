// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the mutex or rwsem that a task waits for on a real-time kernel, and who holds it.
 *
 * There both are built on an rt_mutex, and a task points to its waiter. That struct is private,
 * but it begins with its node in the lock's tree, and has the lock right after the task. The
 * lock counts only if that tree's root is the one above the node.
 */

#include "collect/wait_search.h"

/* The task lies within this many words of the waiter's start. */
#define STK_RT_WAITER_WORDS 16
#define STK_RT_MAX_TREE_DEPTH 64
#define STK_RT_HAS_WAITERS 1UL
/* The low bits of a node's first word, which points to its parent. */
#define STK_RB_COLOUR 3UL

static const struct stk_rt_layout stk_rt = STK_RT_LAYOUT;

/* mutex_lock() ends in a jump, so a mutex is known by there being no other lock's frame. */
enum stk_lock_kind stk_rt_wait_kind(struct stk_wait_search *search,
				    const struct stk_kstack *kstack)
{
	const u64 *frame, *end = (const void *)kstack + kstack->header.size;
	enum stk_lock_kind kind = 0;

	for (frame = kstack->frames; frame < end; frame++) {
		const char *name;

		if (*frame >= STK_MARK_MIN)
			continue;
		if (!stk_symbol_lookup(&search->name, *frame - 1) ||
		    *search->name.module)
			break;
		name = search->name.function;
		/* Spinlocks and rwlocks. */
		if (strstr(name, "rtlock"))
			return 0;
		/* A futex with priority inheritance. */
		if (strstr(name, "proxy"))
			return STK_LOCK_RT_MUTEX;
		if (strstr(name, "rwbase_read") || strstarts(name, "down_read"))
			return STK_LOCK_RWSEM_READ;
		if (strstr(name, "rwbase_write") ||
		    strstarts(name, "down_write"))
			return STK_LOCK_RWSEM_WRITE;
		if (strstr(name, "rt_mutex_slowlock"))
			kind = STK_LOCK_MUTEX;
		else if (!strstr(name, "schedule") && !strstr(name, "switch"))
			break;
	}
	return kind;
}

static bool stk_rt_is_waiter(unsigned long node, unsigned long rt_mutex)
{
	unsigned long parent, root;
	int depth;

	for (depth = 0; depth < STK_RT_MAX_TREE_DEPTH; depth++) {
		if (!stk_wait_read(&parent, node))
			return false;
		parent &= ~STK_RB_COLOUR;
		if (!parent)
			return stk_wait_read(&root, rt_mutex + stk_rt.root) &&
			       root == node;
		node = parent;
	}
	return false;
}

static unsigned long stk_rt_blocked_on(const struct stk_wait_search *search,
				       struct task_struct *task,
				       unsigned long waiter)
{
	unsigned long first = (waiter - search->base) / sizeof(long), i;

	for (i = first;
	     i < first + STK_RT_WAITER_WORDS && i < STK_STACK_WORDS - 1; i++) {
		if (search->words[i] == (unsigned long)task &&
		    stk_rt_is_waiter(waiter, search->words[i + 1]))
			return search->words[i + 1];
	}
	return 0;
}

static unsigned long stk_rt_owner(unsigned long rt_mutex)
{
	unsigned long owner;

	return stk_wait_read(&owner, rt_mutex + stk_rt.owner) ?
		       owner & ~STK_RT_HAS_WAITERS :
		       0;
}

/* 0 if it can't be read. */
static u32 stk_rt_readers(unsigned long rwsem)
{
	u32 readers;

	return stk_wait_read(&readers, rwsem + stk_rt.readers) ? readers : 0;
}

/*
 * A writer takes the rt_mutex, and then waits for the readers without a waiter. Its stack has
 * the address of the one rwsem that it owns while that has readers.
 */
static unsigned long stk_rt_awaited_rwsem(const struct stk_wait_search *search,
					  struct task_struct *task)
{
	unsigned long rwsem = 0;
	unsigned int i;

	for (i = 0; i < STK_STACK_WORDS; i++) {
		unsigned long word = search->words[i];

		if (word == rwsem || word % sizeof(long) ||
		    word - search->base < THREAD_SIZE ||
		    stk_rt_owner(word + stk_rt.in_rwsem) !=
			    (unsigned long)task ||
		    stk_rt_readers(word) - 1 >= PID_MAX_LIMIT)
			continue;
		if (rwsem)
			return 0;
		rwsem = word;
	}
	return rwsem;
}

/* An owner has the first waiter in a tree of its own. A task that got a dead owner's address has not. */
static void stk_rt_find_holder(struct stk_wait *wait, unsigned long rt_mutex,
			       struct pid_namespace *ns)
{
	unsigned long owner = stk_rt_owner(rt_mutex);
	struct task_struct *holder;

	rcu_read_lock();
	holder = stk_wait_task(owner);
	if (holder && stk_task_has_pi_waiters(holder))
		stk_wait_name_holder(wait, holder, ns);
	rcu_read_unlock();
	/* It held the lock while it was looked at. */
	smp_rmb();
	if (stk_rt_owner(rt_mutex) != owner) {
		wait->holder = 0;
		wait->header.flags = 0;
	}
}

void stk_rt_wait_find(struct stk_wait_search *search, struct stk_wait *wait,
		      struct task_struct *task, struct pid_namespace *ns)
{
	unsigned long waiter = (unsigned long)READ_ONCE(task->pi_blocked_on);
	bool is_rwsem = wait->kind != STK_LOCK_MUTEX;
	unsigned long rt_mutex = 0;
	u32 readers = STK_RT_WRITER_BIAS;

	if (!stk_wait_copy_stack(search, task))
		return;
	if (waiter)
		rt_mutex = stk_rt_blocked_on(search, task, waiter);
	if (rt_mutex)
		wait->address = rt_mutex - (is_rwsem ? stk_rt.in_rwsem : 0);
	else if (!waiter && wait->kind == STK_LOCK_RWSEM_WRITE)
		wait->address = stk_rt_awaited_rwsem(search, task);
	if (!wait->address)
		return;

	if (is_rwsem)
		readers = stk_rt_readers(wait->address) & ~STK_RT_READER_BIAS;
	if (readers == STK_RT_WRITER_BIAS && rt_mutex) {
		stk_rt_find_holder(wait, rt_mutex, ns);
	} else if (readers && readers < STK_RT_WRITER_BIAS) {
		wait->readers = readers;
		wait->header.flags |= STK_WAIT_READERS;
	}
}
