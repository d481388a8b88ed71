/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel's locks tell of their waiters and their holders. */
#ifndef STK_COMPAT_LOCKS_H
#define STK_COMPAT_LOCKS_H

#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <stk/record.h>

#if defined(HAVE_CONTENTION) && defined(CONFIG_TRACEPOINTS)
#include <trace/events/lock.h>

#define STK_HAS_CONTENTION true

/* By the flags of contention_begin. A real-time kernel builds every kind from an rt_mutex. */
static inline enum stk_lock_kind stk_contention_kind(unsigned int flags)
{
	bool writes = flags & LCB_F_WRITE;

	if (flags & LCB_F_MUTEX)
		return STK_LOCK_MUTEX;
	if (!(flags & (LCB_F_READ | LCB_F_WRITE))) {
		if (flags & LCB_F_SPIN)
			return STK_LOCK_SPIN;
		return flags & LCB_F_RT ? STK_LOCK_RT_MUTEX :
					  STK_LOCK_SEMAPHORE;
	}
	if (flags & LCB_F_PERCPU)
		return writes ? STK_LOCK_PERCPU_WRITE : STK_LOCK_PERCPU_READ;
	if (flags & LCB_F_SPIN)
		return writes ? STK_LOCK_RWLOCK_WRITE : STK_LOCK_RWLOCK_READ;
	return writes ? STK_LOCK_RWSEM_WRITE : STK_LOCK_RWSEM_READ;
}

/* With lockdep a mutex has no fast path, and tells of every call. */
static inline bool stk_contention_is_real(void *lock, unsigned int flags)
{
	return !IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC) ||
	       flags != (LCB_F_MUTEX | LCB_F_SPIN) ||
	       mutex_is_locked((struct mutex *)lock);
}
#else
#define STK_HAS_CONTENTION false
#define stk_contention_kind(flags) STK_LOCK_MUTEX
#define stk_contention_is_real(lock, flags) true
#endif

/*
 * Older kretprobes take spinlocks of their own, and could wait for one that they hold.
 * On MIPS, a kprobe would let interrupts in.
 */
#define STK_CAN_TIME_SPINS                                            \
	(IS_ENABLED(CONFIG_KRETPROBES) && !IS_ENABLED(CONFIG_MIPS) && \
	 IS_ENABLED(CONFIG_QUEUED_SPINLOCKS) &&                       \
	 !IS_ENABLED(HAVE_KRETPROBE_LOCKS))
#define STK_TIME_SPINS_NEEDS \
	"CONFIG_QUEUED_SPINLOCKS and CONFIG_KPROBES, on Linux 5.11 or later, and not on MIPS"

/* Where things are in a lock. */
struct stk_lock_layout {
	/* Of the head of its list of waiters; with @is_ring, of a pointer to the first. */
	unsigned int waiters;
	bool is_ring;
	int owner; /* -1 if it has none */
};

/* How the private struct mutex_waiter and struct rwsem_waiter have always begun. */
struct stk_lock_waiter {
	unsigned long next;
	unsigned long prev;
	unsigned long task;
};

/* The low bits of an owner. */
#define STK_OWNER_FLAGS 7UL
#define STK_MUTEX_HANDED_OVER 4UL /* to a waiter that has yet to wake */
#define STK_RWSEM_READERS 1UL
/* Of an rwsem's count, its first word, if STK_RWSEM_COUNTS_READERS. */
#define STK_RWSEM_WRITER 1UL
#define STK_RWSEM_WAITERS 2UL
#define STK_RWSEM_READER_SHIFT 8
#define STK_RWSEM_COUNTS_READERS IS_ENABLED(HAVE_RWSEM_ATOMIC_OWNER)

#define STK_CAN_FIND_LOCKS (!STK_IS_RT)

#define STK_LOCKS_HAVE_OWNERS \
	(STK_IS_RT ||         \
	 (IS_ENABLED(HAVE_MUTEX_OWNER) && IS_ENABLED(HAVE_RWSEM_OWNER)))
#define STK_LOCK_OWNERS_NEED \
	"Linux 5.3 or later, or CONFIG_MUTEX_SPIN_ON_OWNER and CONFIG_RWSEM_SPIN_ON_OWNER"
#define STK_WITHOUT_OWNERS                                                 \
	(IS_ENABLED(HAVE_MUTEX_OWNER) ?                                    \
		 "the waiter's entry on its own stack, for mutexes only" : \
		 "only which lock a task waits for")

static inline struct stk_lock_layout stk_lock_layout(enum stk_lock_kind kind)
{
	struct stk_lock_layout mutex = { .owner = -1 }, rwsem = { .owner = -1 };

#if STK_CAN_FIND_LOCKS
#ifdef HAVE_MUTEX_FIRST_WAITER
	mutex.waiters = offsetof(struct mutex, first_waiter);
	mutex.is_ring = true;
#else
	mutex.waiters = offsetof(struct mutex, wait_list);
#endif
#ifdef HAVE_RWSEM_FIRST_WAITER
	rwsem.waiters = offsetof(struct rw_semaphore, first_waiter);
	rwsem.is_ring = true;
#else
	rwsem.waiters = offsetof(struct rw_semaphore, wait_list);
	rwsem.is_ring = IS_ENABLED(HAVE_RWSEM_SLIST);
#endif
#ifdef HAVE_MUTEX_OWNER
	mutex.owner = offsetof(struct mutex, owner);
#endif
#ifdef HAVE_RWSEM_OWNER
	rwsem.owner = offsetof(struct rw_semaphore, owner);
#endif
#endif
	return kind == STK_LOCK_MUTEX ? mutex : rwsem;
}

/* A real-time kernel builds each lock on an rt_mutex. Where things are in those. */
struct stk_rt_layout {
	unsigned int root; /* of the tree of waiters, in an rt_mutex */
	unsigned int owner;
	unsigned int in_rwsem; /* the rt_mutex; in other locks it comes first */
	unsigned int readers; /* in an rwsem */
};

#define STK_CAN_FIND_RT_LOCKS IS_ENABLED(HAVE_RT_LOCKS)
/* An rwsem's count of readers has this while none waits to write, and is this for a writer. */
#define STK_RT_READER_BIAS (1U << 31)
#define STK_RT_WRITER_BIAS (1U << 30)

#ifdef HAVE_RT_LOCKS
#define STK_RT_LAYOUT                                              \
	{ offsetof(struct rt_mutex_base, waiters.rb_root.rb_node), \
	  offsetof(struct rt_mutex_base, owner),                   \
	  offsetof(struct rw_semaphore, rwbase.rtmutex),           \
	  offsetof(struct rw_semaphore, rwbase.readers) }
#else
#define STK_RT_LAYOUT \
	{             \
	}
#endif

/* Since Linux 5.15, an rt_mutex begins with a base that has the owner. */
#ifdef CONFIG_RT_MUTEXES
#include <linux/rtmutex.h>

/* They are in a tree, whose root comes first; or before Linux 3.14 on a list. */
static inline bool stk_task_has_pi_waiters(const struct task_struct *task)
{
	const void *first = READ_ONCE(*(void *const *)&task->pi_waiters);

	return first && first != &task->pi_waiters;
}

#define STK_CAN_FIND_PI_OWNER true
#define stk_task_pi_waiter(task) \
	((unsigned long)READ_ONCE((task)->pi_blocked_on))
#ifdef __RT_MUTEX_BASE_INITIALIZER
#define STK_PI_OWNER offsetof(struct rt_mutex_base, owner)
#else
#define STK_PI_OWNER offsetof(struct rt_mutex, owner)
#endif
#else
#define STK_CAN_FIND_PI_OWNER false
#define stk_task_has_pi_waiters(task) false
#define stk_task_pi_waiter(...) 0
#define STK_PI_OWNER 0
#endif

#endif /* STK_COMPAT_LOCKS_H */
