/* SPDX-License-Identifier: GPL-2.0 */
/* The times of /proc/stat. */
#ifndef STK_COMPAT_CPUSTAT_H
#define STK_COMPAT_CPUSTAT_H

#include <linux/kernel_stat.h>
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/tick.h>

/* stk_cpustat_lags(): whether the time of a nohz_full CPU shows only when its task stops. */
#ifdef HAVE_KCPUSTAT_FETCH
#define stk_cpustat_lags() false
#else
#define kcpustat_cpu_fetch(to, cpu) (*(to) = kcpustat_cpu(cpu))
#ifdef HAVE_CONTEXT_TRACKING
#include <linux/context_tracking_state.h>

#define stk_cpustat_lags() context_tracking_is_enabled()
#else
#define stk_cpustat_lags() IS_ENABLED(CONFIG_CONTEXT_TRACKING)
#endif
#endif

#if defined(HAVE_CPUTIME_UNITS) && !defined(cputime_to_nsecs)
#define cputime_to_nsecs(time) ((u64)cputime_to_usecs(time) * NSEC_PER_USEC)
#endif

/*
 * The nanoseconds in one unit of struct kernel_cpustat. Android's 4.9 counts nanoseconds already,
 * with the same headers. It gives itself away by more time than has passed since the boot.
 */
static inline u64 stk_cpustat_unit(void)
{
#ifdef HAVE_CPUTIME_UNITS
	u64 unit = cputime_to_nsecs((__force cputime_t)1);
	const u64 *times = kcpustat_cpu(0).cpustat;

	if (unit && times[CPUTIME_SYSTEM] + times[CPUTIME_IDLE] <
			    4 * div64_u64(ktime_get_ns(), unit))
		return unit;
#endif
	return 1;
}

#endif /* STK_COMPAT_CPUSTAT_H */
