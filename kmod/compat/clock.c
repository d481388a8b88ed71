// SPDX-License-Identifier: GPL-2.0
/*
 * A monotonic clock that never waits. ktime_get() spins while the kernel changes its clock, so a
 * hook that fired in there would hang. The scheduler's clock is safe, but has another origin and
 * another rate. So stk reads that one, and a timer steers the result towards ktime_get(). It
 * steers by changing the rate, because a step would show in the duration of a call.
 */

#include <linux/delay.h>
#include <linux/sched/clock.h>
#include <linux/timer.h>

#ifdef STK_HAS_OWN_CLOCK

/* The timer's period is about 2^30 ns, so an error is also the skew that makes it up. */
#define STK_SKEW_SHIFT 30
#define STK_STEER_PERIOD (HZ + HZ / 14)
/* No rate is off by that much. The scheduler's clock has stood still, as in a suspend. */
#define STK_MAX_SKEW (1 << (STK_SKEW_SHIFT - 5))
/* Leaves room in 64 bits for a timer that is days late. */
#define STK_COARSE_SHIFT 10
/* Longer than a step of the slowest counters, which run at 32 kHz. */
#define STK_COARSE_US 100

struct stk_clock_line {
	u64 local;
	u64 mono; /* at that moment */
	s32 skew;
};

/* The timer writes the line that is not in use, and then counts a turn. */
static struct stk_clock_line stk_clock_lines[2];
static unsigned int stk_clock_turns;
static struct timer_list stk_clock_timer;

static u64 stk_clock_follow(const struct stk_clock_line *line, u64 local)
{
	s64 passed = local - line->local;

	return line->mono + passed +
	       ((passed >> STK_COARSE_SHIFT) * line->skew >>
		(STK_SKEW_SHIFT - STK_COARSE_SHIFT));
}

u64 stk_fast_clock_read(void)
{
	unsigned int turns;
	u64 now;

	do {
		turns = READ_ONCE(stk_clock_turns);
		/* Pairs with the release in stk_clock_steer(). */
		smp_rmb();
		now = stk_clock_follow(&stk_clock_lines[turns % 2],
				       local_clock());
		/* The line may have been written again meanwhile. */
		smp_rmb();
	} while (turns != READ_ONCE(stk_clock_turns));
	return now;
}

/* Returns how far the clock is behind, at the moment that it puts in @line. */
static s64 stk_clock_compare(struct stk_clock_line *line)
{
	u64 least = U64_MAX;
	s64 error = 0;
	int tries;

	/* An interrupt or a hypervisor can come between the clocks, so the quickest try counts. */
	for (tries = 0; tries < 3; tries++) {
		u64 before = ktime_get_ns(), local = local_clock();
		u64 took = ktime_get_ns() - before;

		if (took >= least)
			continue;
		least = took;
		line->local = local;
		line->mono = stk_clock_follow(
			&stk_clock_lines[stk_clock_turns % 2], local);
		error = before + took / 2 - line->mono;
	}
	return error;
}

static void stk_clock_steer(unsigned long is_first)
{
	struct stk_clock_line *line =
		&stk_clock_lines[(stk_clock_turns + 1) % 2];
	s64 error = stk_clock_compare(line);

	if (is_first || error > STK_MAX_SKEW) {
		line->mono += error;
		error = 0;
	}
	line->skew = max_t(s64, error, -STK_MAX_SKEW);
	/* The line is whole before a reader turns to it. */
	smp_store_release(&stk_clock_turns, stk_clock_turns + 1);
	mod_timer(&stk_clock_timer, jiffies + STK_STEER_PERIOD);
}

/* A tick can fall in one of the two pauses, but hardly in both. */
bool stk_fast_clock_is_coarse(void)
{
	u64 first = local_clock(), second;

	udelay(STK_COARSE_US);
	second = local_clock();
	udelay(STK_COARSE_US);
	return first == second || second == local_clock();
}

void __init stk_fast_clock_init(void)
{
	setup_timer(&stk_clock_timer, stk_clock_steer, false);
	stk_clock_steer(true);
}

void stk_fast_clock_exit(void)
{
	del_timer_sync(&stk_clock_timer);
}

#endif
