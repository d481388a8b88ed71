/* SPDX-License-Identifier: GPL-2.0 */
/* What struct task_struct holds. Any context, unless stated. */
#ifndef STK_COMPAT_TASKS_H
#define STK_COMPAT_TASKS_H

#include <linux/cgroup.h>
#include <linux/debug_locks.h>
#include <linux/kthread.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/sched/rt.h>

#ifdef HAVE_TASK_STATE_RENAMED
#define stk_task_state(task) ((task)->__state)
#else
#define stk_task_state(task) ((task)->state)
#endif

/* Goes up at every exec. */
#ifdef HAVE_EXEC_ID_APART
#define stk_task_exec_id(task) ((task)->task_struct_rh->self_exec_id)
#else
#define stk_task_exec_id(task) ((task)->self_exec_id)
#endif

#ifndef task_is_running
#define task_is_running(task) (READ_ONCE(stk_task_state(task)) == TASK_RUNNING)
#endif

#ifndef TASK_NOLOAD
#define TASK_NOLOAD 0
#endif
#ifndef MIN_NICE
#define MIN_NICE (-20)
#endif

/* Linux 4.13 and RHEL 7 have a function of this name, which gives other letters than /proc. */
#ifndef TASK_REPORT_IDLE
#define task_state_to_char stk_task_state_to_char

static inline char task_state_to_char(struct task_struct *task)
{
	unsigned long state = READ_ONCE(task->state);

	if (task->exit_state)
		return task->exit_state & EXIT_ZOMBIE ? 'Z' : 'X';
	if (state & TASK_UNINTERRUPTIBLE && state & TASK_NOLOAD)
		return 'I';
	if (state == TASK_PARKED)
		return 'P';
	return "RSDTt"[fls(state & TASK_REPORT)];
}
#endif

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

/* In state D, and neither an idle kernel thread nor frozen. */
static inline bool stk_task_adds_load(const struct task_struct *task)
{
#ifdef PF_FROZEN
	if (task->flags & PF_FROZEN)
		return false;
#endif
	return (READ_ONCE(stk_task_state(task)) &
		(TASK_UNINTERRUPTIBLE | TASK_NOLOAD)) == TASK_UNINTERRUPTIBLE;
}

/* On the monotonic clock, in ns. */
static inline u64 stk_task_start_time(const struct task_struct *task)
{
#ifdef HAVE_START_TIMESPEC
	return timespec_to_ns(&task->start_time);
#else
	return task->start_time;
#endif
}

#ifndef HAVE_SCHED_SET_FIFO
#ifdef HAVE_SCHED_TYPES
#include <uapi/linux/sched/types.h>
#endif
/* May sleep. */
static inline void sched_set_fifo(struct task_struct *task)
{
	const struct sched_param param = { MAX_RT_PRIO / 2 };

#ifdef HAVE_SCHED_SETSCHEDULER_NOCHECK
	sched_setscheduler_nocheck(task, SCHED_FIFO, &param);
#else
	sched_setscheduler(task, SCHED_FIFO, &param);
#endif
}
#endif

/* On the scheduler's clock, in ns. */
struct stk_sched_info {
	u64 last_arrival; /* on a CPU */
	u64 last_queued; /* 0 unless it is waiting now */
	u64 run_delay;
};

/* False if the kernel keeps none. */
static inline bool stk_task_sched_info(const struct task_struct *task,
				       struct stk_sched_info *info)
{
#if defined(CONFIG_SCHED_INFO) || defined(CONFIG_SCHEDSTATS) || \
	defined(CONFIG_TASK_DELAY_ACCT)
	info->last_arrival = task->sched_info.last_arrival;
	info->last_queued = task->sched_info.last_queued;
	info->run_delay = task->sched_info.run_delay;
	/* Before Linux 5.14, delay accounting that is off leaves it all 0. */
	return info->last_arrival || info->last_queued;
#else
	return false;
#endif
}

/* Lockdep's list, which is stale once lockdep has turned itself off. */
static inline unsigned int stk_task_lock_count(const struct task_struct *task)
{
#ifdef CONFIG_LOCKDEP
	int depth = READ_ONCE(task->lockdep_depth);

	return debug_locks ? clamp_t(int, depth, 0, MAX_LOCK_DEPTH) : 0;
#else
	return 0;
#endif
}

/* Any of these may be stale, if the task runs. */
struct stk_held_lock {
	const void *lock;
	const char *const *name;
	unsigned long taken_at;
};

static inline struct stk_held_lock stk_task_lock(const struct task_struct *task,
						 unsigned int index)
{
#ifdef CONFIG_LOCKDEP
	struct lockdep_map *map = READ_ONCE(task->held_locks[index].instance);

	return (struct stk_held_lock){ map, &map->name,
				       task->held_locks[index].acquire_ip };
#else
	return (struct stk_held_lock){};
#endif
}

/* Set around suspend, where a function returns twice or not at all. */
static __always_inline bool stk_task_returns_paused(void)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return atomic_read(&current->tracing_graph_pause);
#else
	return false;
#endif
}

#ifndef HAVE_FIND_GE_PID
/* Under RCU. */
static inline struct pid *stk_find_ge_pid(int nr, struct pid_namespace *ns)
{
#ifdef HAVE_PID_IDR
	return idr_get_next(&ns->idr, &nr);
#else
	for (; nr < PID_MAX_LIMIT; nr++) {
		void *page = READ_ONCE(ns->pidmap[nr / BITS_PER_PAGE].page);
		unsigned long bit = BITS_PER_PAGE;
		struct pid *pid = NULL;

		if (page)
			bit = find_next_bit(page, BITS_PER_PAGE,
					    nr & BITS_PER_PAGE_MASK);
		if (bit < BITS_PER_PAGE) {
			nr = (nr & ~BITS_PER_PAGE_MASK) + bit;
			pid = find_pid_ns(nr, ns);
		} else {
			nr |= BITS_PER_PAGE_MASK;
		}
		if (pid)
			return pid;
	}
	return NULL;
#endif
}

#define find_ge_pid stk_find_ge_pid
#endif

/* Call the first, which may sleep, once. The second gives NULL if it failed. */
void stk_kthread_data_init(void);
void *stk_kthread_data(struct task_struct *task);

#define STK_HAS_CGROUP2 \
	(IS_ENABLED(CONFIG_CGROUPS) && IS_ENABLED(HAVE_CGROUP_FD))
#define STK_CGROUP2_NEEDS "CONFIG_CGROUPS on Linux 4.9 or later"

#if !STK_HAS_CGROUP2
#define task_under_cgroup_hierarchy(task, cgroup) false
#define cgroup_get_from_fd(fd) ERR_PTR(-EOPNOTSUPP)
#define cgroup_put(cgroup) ((void)(cgroup))
#endif

/* From an interrupt. Where the count of preemption has a copy of the flag, sets that too. */
static inline void stk_ask_to_reschedule(void)
{
	set_tsk_thread_flag(current, TIF_NEED_RESCHED);
#ifdef PREEMPT_NEED_RESCHED
	set_preempt_need_resched();
#endif
}

#endif /* STK_COMPAT_TASKS_H */
