/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the runnable and the blocked threads, a few at a time. */
#ifndef STK_TRIGGER_CENSUS_H
#define STK_TRIGGER_CENSUS_H

#include <linux/time64.h>
#include <stk/record.h>

/* Together these bound the time with interrupts off, and the share of a CPU. */
#define STK_CENSUS_PIECE 128
#define STK_CENSUS_PAUSE (10 * NSEC_PER_MSEC)

struct stk_census {
	int next_id; /* 0 between two walks */
	u32 runnable;
	u32 blocked;
	u64 blocked_for;
};

/*
 * Takes the next piece, or the first of a new walk. After the last, fills in the
 * metrics of threads and returns true. Takes no lock; not in an NMI.
 */
bool stk_census_step(struct stk_census *census, struct stk_metrics *metrics);

#endif /* STK_TRIGGER_CENSUS_H */
