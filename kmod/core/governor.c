// SPDX-License-Identifier: GPL-2.0
/* Keeps hooks from taking over a CPU's interrupts. */

#include <linux/jiffies.h>
#include <linux/percpu.h>
#include <linux/timekeeping.h>

#include "core/governor.h"

/* The debt at which a pause begins, and the pause, which pays that off. */
#define STK_GOVERNOR_MAX_DEBT (NSEC_PER_SEC / 2)
#define STK_GOVERNOR_PAUSE HZ
/* Softirqs carry hot paths, so only one of about this many events reads the clock. */
#define STK_GOVERNOR_SAMPLE 16
/* Longer than that is a hypervisor's doing. A slow CPU does take milliseconds. */
#define STK_GOVERNOR_MAX_EVENT (10 * NSEC_PER_MSEC)

/* An NMI in between makes these a little wrong, which does no harm. */
struct stk_governor {
	unsigned int unmeasured; /* events until the next that is timed */
	u32 random;
	bool paused;
	unsigned long paused_at; /* in jiffies */
	u64 last;
	s64 debt; /* ns spent on events, less half of the time that has passed */
};

static DEFINE_PER_CPU(struct stk_governor, stk_governors);

bool stk_governor_paused(void)
{
	struct stk_governor *own = raw_cpu_ptr(&stk_governors);

	if (unlikely(own->paused))
		own->paused = jiffies - own->paused_at < STK_GOVERNOR_PAUSE;
	return own->paused;
}

u64 stk_governor_enter(void)
{
	struct stk_governor *own = raw_cpu_ptr(&stk_governors);
	unsigned int unmeasured = READ_ONCE(own->unmeasured);
	s64 passed;
	u64 now;

	if (likely(unmeasured)) {
		own->unmeasured = unmeasured - 1;
		return 0;
	}
	/* A fixed stride could miss the costly one of two events that alternate. */
	own->random = own->random * 1664525 + 1013904223;
	own->unmeasured = (own->random >> 16) % (2 * STK_GOVERNOR_SAMPLE - 1);

	now = ktime_get_mono_fast_ns();
	passed = now - own->last;
	own->debt = max_t(s64, own->debt - (max_t(s64, passed, 0) >> 1), 0);
	own->last = now;
	return now;
}

void stk_governor_exit(u64 start)
{
	struct stk_governor *own = raw_cpu_ptr(&stk_governors);

	own->debt += STK_GOVERNOR_SAMPLE *
		     clamp_t(s64, ktime_get_mono_fast_ns() - start, 0,
			     STK_GOVERNOR_MAX_EVENT);
	own->paused = own->debt >= STK_GOVERNOR_MAX_DEBT;
	own->paused_at = jiffies;
}
