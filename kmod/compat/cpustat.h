/* SPDX-License-Identifier: GPL-2.0 */
/* The times of /proc/stat. */
#ifndef STK_COMPAT_CPUSTAT_H
#define STK_COMPAT_CPUSTAT_H

#include <linux/kernel_stat.h>
#include <linux/tick.h>

#ifndef HAVE_KCPUSTAT_FETCH
#define kcpustat_cpu_fetch(to, cpu) (*(to) = kcpustat_cpu(cpu))
#endif

/* The nanoseconds in one unit of struct kernel_cpustat. */
#ifdef HAVE_CPUTIME_UNITS
#define STK_CPUSTAT_UNIT cputime_to_nsecs((__force cputime_t)1)
#else
#define STK_CPUSTAT_UNIT 1
#endif

#endif /* STK_COMPAT_CPUSTAT_H */
