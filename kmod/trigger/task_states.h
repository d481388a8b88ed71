/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the runnable and the blocked threads, a few at a time. */
#ifndef STK_TRIGGER_TASK_STATES_H
#define STK_TRIGGER_TASK_STATES_H

#include <linux/time64.h>
#include <stk/record.h>

#include "collect/task.h"

/* Together these bound the time with interrupts off, and the share of a CPU. */
#define STK_TASK_STATES_PIECE 128
#define STK_TASK_STATES_PAUSE (10 * NSEC_PER_MSEC)

#define STK_TASK_STATES_SLEEPS 64

struct stk_task_states_sleep {
	pid_t id;
	unsigned long switches;
	u64 since; /* it began no earlier */
};

/* The blocked threads of one walk, in order of id. Times are of CLOCK_MONOTONIC. */
struct stk_task_states_walk {
	u64 start; /* 0 if there was none */
	u32 blocked; /* can be more than @sleeps holds */
	struct stk_task_states_sleep sleeps[STK_TASK_STATES_SLEEPS];
};

/* Zeroed at first. */
struct stk_task_states {
	int next_id; /* 0 between two walks */
	u32 runnable;
	struct stk_blocked longest;
	u16 flags; /* STK_FIRING_*, of the last whole walk */
	struct stk_task_states_walk walk;
	struct stk_task_states_walk previous;
};

/*
 * Takes the next piece, or the first of a new walk. After the last, fills in the
 * metrics of threads and returns true. Takes no lock; not in an NMI.
 */
bool stk_task_states_step(struct stk_task_states *states,
			  struct stk_metrics *metrics);

#endif /* STK_TRIGGER_TASK_STATES_H */
