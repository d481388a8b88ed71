/* SPDX-License-Identifier: GPL-2.0 */
/* Asking the kernel, and not stk, about the hardware's counters. */
#ifndef GUEST_PMU_H
#define GUEST_PMU_H

#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "base.h"

/* The calling thread's cycles; with a @period, they are sampled too. */
static inline int open_cycles(uint64_t period)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE,
					.size = sizeof(attr),
					.sample_period = period };

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1,
		       PERF_FLAG_FD_CLOEXEC);
}

static inline bool can_sample_cycles(void)
{
	int fd = open_cycles(1 << 30);

	return fd >= 0 && !close(fd);
}

#endif /* GUEST_PMU_H */
