/* SPDX-License-Identifier: GPL-2.0 */
/* The monotonic clock in nanoseconds, which came in Linux 3.17. */
#ifndef STK_COMPAT_CLOCK_H
#define STK_COMPAT_CLOCK_H

#include <linux/hrtimer.h>
#include <linux/ktime.h>

#ifndef HAVE_KTIME_GET_NS
#define ktime_get_ns() ktime_to_ns(ktime_get())
#endif

#ifndef HAVE_KTIME_MONO_TO_REAL
#define ktime_mono_to_real(time) \
	ktime_add(time, ktime_sub(ktime_get_real(), ktime_get()))
#endif

/* Only a hook or an NMI can arrive while the kernel is changing its clock. */
#if !defined(HAVE_MONO_FAST) &&                                    \
	(defined(CONFIG_KPROBES) || defined(CONFIG_TRACEPOINTS) || \
	 defined(CONFIG_PERF_EVENTS))
#define STK_HAS_OWN_CLOCK 1

/* Both may sleep. The clock can be read in between, in any context. */
void stk_fast_clock_init(void);
void stk_fast_clock_exit(void);
u64 stk_fast_clock_read(void);
/* Whether it moves only at the tick, as on a board that has no sched_clock() of its own. */
bool stk_fast_clock_is_coarse(void);

#define ktime_get_mono_fast_ns stk_fast_clock_read
#else
#define stk_fast_clock_init() ((void)0)
#define stk_fast_clock_exit() ((void)0)
#define stk_fast_clock_is_coarse() false
#ifndef HAVE_MONO_FAST
#define ktime_get_mono_fast_ns ktime_get_ns
#endif
#endif

#define STK_FAST_CLOCK_METHOD                                                   \
	(IS_ENABLED(STK_HAS_OWN_CLOCK) ?                                        \
		 "the scheduler's clock, kept in step with the monotonic one" : \
		 "the monotonic clock")

#endif /* STK_COMPAT_CLOCK_H */
