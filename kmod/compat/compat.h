/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Included ahead of every file, so that the others read as if written for the
 * newest kernel with every option on.
 */
#ifndef STK_COMPAT_H
#define STK_COMPAT_H

#include "generated/probes.h"

#ifndef CONFIG_NET
#error "stk is controlled over netlink, which needs CONFIG_NET"
#endif
#ifndef CONFIG_IRQ_WORK
#error "stk needs CONFIG_IRQ_WORK, which CONFIG_PRINTK selects"
#endif

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/rcupdate.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat/basics.h"

/* See parts.mk. */
#define STK_HAS_PART(part) IS_ENABLED(STK_WITH_##part)
#define STK_LEAVES_OUT(part) IS_ENABLED(STK_WITHOUT_##part)

/* For a step of every event, which a board would rather have only once. */
#ifdef CONFIG_CC_OPTIMIZE_FOR_SIZE
#define STK_HOT_INLINE __maybe_unused
#else
#define STK_HOT_INLINE __always_inline
#endif

/* Before a hot loop. */
#if defined(CONFIG_CC_OPTIMIZE_FOR_SIZE) || defined(__CHECKER__) || __GNUC__ < 8
#define STK_UNROLL(times)
#else
#define STK_UNROLL(times) _Pragma(__stringify(GCC unroll times))
#endif

#define STK_IS_RT \
	(IS_ENABLED(CONFIG_PREEMPT_RT) || IS_ENABLED(CONFIG_PREEMPT_RT_FULL))

/* RHEL 8 has the new name for the old function, so that must not count as the new one. */
#if !defined(HAVE_COPY_NOFAULT) && !defined(copy_from_kernel_nofault)
#define copy_from_kernel_nofault probe_kernel_read
#endif

#ifndef HAVE_POLL_T
#define __poll_t unsigned int
#endif
#ifndef EPOLLIN
#define EPOLLIN POLLIN
#define EPOLLPRI POLLPRI
#define EPOLLRDNORM POLLRDNORM
#endif

#ifndef HAVE_LOCKED_DOWN
#define security_locked_down(what) 0
#endif

#ifndef CAP_PERFMON
#define perfmon_capable() capable(CAP_SYS_ADMIN)
#endif

/* Waits for the sections that have interrupts off. */
#ifdef HAVE_SYNCHRONIZE_SCHED
#define synchronize_rcu() synchronize_sched()
#endif

#ifndef HAVE_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#ifndef HAVE_KVMALLOC
/* The callers' sizes are bounded, and can't overflow. */
#define kvmalloc(size, flags) vmalloc(size)
#define kvzalloc(size, flags) vzalloc(size)
#define kvmalloc_node(size, flags, node) vmalloc_node(size, node)
#define kvmalloc_array(count, size, flags) vmalloc((count) * (size))
#endif

#ifndef HAVE_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		hrtimer_init(timer, clock, mode);   \
		(timer)->function = (callback);     \
	} while (0)
#endif

/* In ns; 1 with high-resolution timers. */
static inline unsigned int stk_timer_resolution(void)
{
#ifdef HAVE_HRTIMER_RESOLUTION
	return hrtimer_resolution;
#else
	struct timespec resolution;

	hrtimer_get_res(CLOCK_MONOTONIC, &resolution);
	return resolution.tv_nsec;
#endif
}

/* A real-time kernel runs other irq_work in a thread, which a busy task can starve. */
#ifdef IRQ_WORK_INIT_HARD
#define stk_init_hard_irq_work(work, handler) \
	(*(work) = IRQ_WORK_INIT_HARD(handler))
#else
#define stk_init_hard_irq_work init_irq_work
#endif

#ifndef HAVE_HRTIMER_HARD
#define HRTIMER_MODE_REL_PINNED_HARD HRTIMER_MODE_REL_PINNED
#define HRTIMER_MODE_REL_HARD HRTIMER_MODE_REL
#endif

#include "compat/clock.h"
#include "compat/cpus.h"
#include "compat/genl.h"
#include "compat/modules.h"
#include "compat/tasks.h"
#include "compat/tracepoints.h"
#include "compat/tracing.h"
#include "compat/waits.h"

#endif /* STK_COMPAT_H */
