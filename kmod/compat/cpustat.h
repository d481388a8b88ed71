/* SPDX-License-Identifier: GPL-2.0 */
/* The times of /proc/stat. */
#ifndef STK_COMPAT_CPUSTAT_H
#define STK_COMPAT_CPUSTAT_H

#include <linux/kernel_stat.h>
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/tick.h>

#ifndef HAVE_KCPUSTAT_FETCH
#define kcpustat_cpu_fetch(to, cpu) (*(to) = kcpustat_cpu(cpu))
#endif

/*
 * The nanoseconds in one unit of struct kernel_cpustat. Android's 4.9 counts nanoseconds already,
 * with the same headers. It gives itself away by more time than has passed since the boot.
 */
static inline u64 stk_cpustat_unit(void)
{
#ifdef HAVE_CPUTIME_UNITS
	u64 unit = cputime_to_nsecs((__force cputime_t)1), sum = 0;
	int i;

	for (i = 0; i < NR_STATS; i++)
		sum += kcpustat_cpu(0).cpustat[i];
	if (unit && sum < 4 * div64_u64(ktime_get_ns(), unit))
		return unit;
#endif
	return 1;
}

#endif /* STK_COMPAT_CPUSTAT_H */
