// SPDX-License-Identifier: GPL-2.0
/* Keeps hooks from taking over a CPU's interrupts. */

#include <linux/percpu.h>
#include <linux/timekeeping.h>

#include "governor.h"

/* A burst of this length is never cut. */
#define STK_GOVERNOR_BURST (50 * NSEC_PER_MSEC)
/* An event that seems to take longer was held up by a hypervisor. */
#define STK_GOVERNOR_MAX_EVENT NSEC_PER_MSEC

/* An NMI in between makes these a little wrong, which does no harm. */
struct stk_governor {
	u64 last;
	s64 debt; /* ns spent on events, less half of the time that has passed */
};

static DEFINE_PER_CPU(struct stk_governor, stk_governors);

bool stk_governor_enter(void)
{
	struct stk_governor *own = raw_cpu_ptr(&stk_governors);
	u64 now = ktime_get_mono_fast_ns();
	s64 passed = now - own->last;

	own->debt = max_t(s64, own->debt - (max_t(s64, passed, 0) >> 1), 0);
	own->last = now;
	return own->debt < STK_GOVERNOR_BURST;
}

void stk_governor_exit(void)
{
	struct stk_governor *own = raw_cpu_ptr(&stk_governors);

	own->debt += clamp_t(s64, ktime_get_mono_fast_ns() - own->last, 0,
			     STK_GOVERNOR_MAX_EVENT);
}
