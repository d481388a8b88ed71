/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the kernel's tracepoints, and what they pass to a probe. */
#ifndef STK_COMPAT_TRACEPOINTS_H
#define STK_COMPAT_TRACEPOINTS_H

#include <linux/hardirq.h>
#include <linux/tracepoint.h>

/*
 * The parameters of a probe on sched_switch, after its data. In such a probe,
 * STK_SCHED_SWITCH_PREEMPTS is whether @prev stays runnable whatever its state.
 */
#if defined(HAVE_SWITCH_STATE)
#define STK_SCHED_SWITCH_ARGS(prev, next)                                 \
	bool preempt, struct task_struct *prev, struct task_struct *next, \
		unsigned int prev_state
#define STK_SCHED_SWITCH_PREEMPTS preempt
#elif defined(HAVE_SWITCH_PLAIN)
#define STK_SCHED_SWITCH_ARGS(prev, next) \
	struct task_struct *prev, struct task_struct *next
#define STK_SCHED_SWITCH_PREEMPTS (!!(preempt_count() & PREEMPT_ACTIVE))
#else
#define STK_SCHED_SWITCH_ARGS(prev, next) \
	bool preempt, struct task_struct *prev, struct task_struct *next
#define STK_SCHED_SWITCH_PREEMPTS preempt
#endif

/* The older sched_wakeup can't stand in, because it may fire on the CPU of the task that wakes. */
#define STK_HAS_SCHED_WAKING IS_ENABLED(HAVE_SCHED_WAKING)

#ifndef CONFIG_TRACEPOINTS
#define tracepoint_synchronize_unregister() ((void)0)
#endif

/*
 * Before Linux 3.15, a probe is registered by name, and a name that no tracepoint has is accepted
 * too. So this lists those that stk uses, and that every such kernel has.
 */
#ifndef HAVE_EACH_TRACEPOINT
typedef void (*stk_tracepoint_visitor)(struct tracepoint *found, void *data);

static inline void stk_each_tracepoint(stk_tracepoint_visitor visit, void *data)
{
	static struct tracepoint known[] = {
		{ .name = "kfree" },
		{ .name = "kmalloc" },
		{ .name = "kmalloc_node" },
		{ .name = "kmem_cache_alloc" },
		{ .name = "kmem_cache_alloc_node" },
		{ .name = "kmem_cache_free" },
		{ .name = "sched_migrate_task" },
		{ .name = "sched_process_fork" },
		{ .name = "sched_switch" },
		{ .name = "sched_wakeup" },
		{ .name = "sched_wakeup_new" },
		{ .name = "task_rename" },
#ifdef HAVE_SCHED_WAKING
		{ .name = "sched_waking" },
#endif
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(known); i++)
		visit(&known[i], data);
}

#define for_each_kernel_tracepoint stk_each_tracepoint
#define tracepoint_probe_register(tracepoint, probe, data) \
	tracepoint_probe_register((tracepoint)->name, probe, data)
#define tracepoint_probe_unregister(tracepoint, probe, data) \
	tracepoint_probe_unregister((tracepoint)->name, probe, data)
#endif

/* The record that perf has of a tracepoint, with its @size and its @data. */
#ifdef HAVE_PERF_RAW_FRAG
#define stk_perf_raw(sample) (&(sample)->raw->frag)
#else
#define stk_perf_raw(sample) ((sample)->raw)
#endif

#endif /* STK_COMPAT_TRACEPOINTS_H */
