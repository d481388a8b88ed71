/* SPDX-License-Identifier: GPL-2.0 */
/* Sums a thread's waits for a CPU, and finds out who ran during the longest. */
#ifndef STK_SPAN_DELAYS_H
#define STK_SPAN_DELAYS_H

#include "capture/capture.h"

#define STK_DELAYS_PERIOD NSEC_PER_SEC

/* Who has lately had each CPU. */
struct stk_tenures;

/* A thread's time on one run queue. */
struct stk_stay {
	u64 since; /* 0 for the whole wait so far */
	unsigned int cpu;
};

/* Of one thread, and zeroed at first but for @last.cpu. Times are those of stk_span_now(). */
struct stk_queued {
	struct stk_stay last;
	struct stk_stay earlier; /* valid if @last.since is not 0 */
	u64 worst;
	u64 put_at;
	/* The rest is since then. */
	u64 switches;
	u64 run_time;
	u64 count;
	u64 total;
	bool has_worst;
	bool unfinished;
	u64 worst_start;
	struct stk_holder holders[STK_MAX_HOLDERS];
};

/* These may sleep. Destroying takes NULL. */
struct stk_tenures *stk_delays_create(struct stk_capture *capture);
void stk_delays_destroy(struct stk_tenures *tenures);
/* Once the capture is live: notes who has the CPUs that have yet to switch. */
void stk_delays_seed(struct stk_tenures *tenures);

/* The rest runs inside the guard. This one is for every switch, whatever the filter. */
void stk_delays_switch(struct stk_tenures *tenures, struct task_struct *next,
		       u64 now);

/* These need the lock of the thread's bucket. */
static inline void stk_delays_begin(struct stk_queued *queued)
{
	queued->last.since = 0;
}

static inline void stk_delays_move(struct stk_queued *queued, unsigned int cpu,
				   u64 now)
{
	if (cpu == queued->last.cpu)
		return;
	queued->earlier = queued->last;
	queued->last = (struct stk_stay){ now, cpu };
}

void stk_delays_end(struct stk_tenures *tenures, struct stk_queued *queued,
		    u64 since, u64 time);

static inline bool stk_delays_due(const struct stk_queued *queued, u64 now)
{
	return now > queued->put_at + STK_DELAYS_PERIOD;
}

/* Hands the sums to the sink, and starts them again. */
void stk_delays_put(struct stk_tenures *tenures, struct stk_queued *queued,
		    const struct stk_who *who, u64 now);

#endif /* STK_SPAN_DELAYS_H */
