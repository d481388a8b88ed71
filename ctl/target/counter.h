/* SPDX-License-Identifier: GPL-2.0 */
/* The targets that perf delivers: "sw:" and "hw:" by perf's names, and "t:". Also the clock. */
#ifndef STKCTL_TARGET_COUNTER_H
#define STKCTL_TARGET_COUNTER_H

#include "target/probe_spec.h"
#include "target/target.h"

#define COUNTER_CLOCK "sw:cpu-clock"
/* Not in step with the scheduler's tick, or with what runs on the second. */
#define DEFAULT_FREQUENCY 99
#define MAX_FREQUENCY (NSEC_PER_SEC / STK_MIN_CLOCK_PERIOD)

/* Fills in the matches. None is an error. */
int counter_find(struct target *target, const struct info *info);

/* Sets the method of each match, or the reason why it has none. */
int counter_add(struct capture *capture, const struct info *info,
		struct target *target, struct rate rate);

/* @wanted, or less on a kernel whose timers fire only on its ticks. */
u64 counter_clock_frequency(u64 wanted);

#endif /* STKCTL_TARGET_COUNTER_H */
