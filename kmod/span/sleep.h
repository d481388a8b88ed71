/* SPDX-License-Identifier: GPL-2.0 */
/* The span that follows each thread from running to asleep, waiting and running again. */
#ifndef STK_SPAN_SLEEP_H
#define STK_SPAN_SLEEP_H

#include "span/delays.h"
#include "span/span.h"

struct stk_sleep {
	struct stk_span_source spans;
	bool wall;
	bool waker;
	struct stk_tenures
		*delays; /* with STK_SLEEP_DELAYS, which implies @wall */
	struct stk_opens threads;
	int next_id; /* of the seeding */
};

static inline struct stk_sleep *stk_to_sleep(struct stk_span_source *spans)
{
	return container_of(spans, struct stk_sleep, spans);
}

/* Finds the threads that have not switched since the capture was armed. */
int stk_sleep_seed(struct stk_span_source *spans);

/*
 * For seeding; may sleep. Follows @task unless it is followed already. @event has its
 * stacks, from when it was off its CPU after @switches; or is NULL if it was running.
 */
void stk_sleep_adopt(struct stk_sleep *sleep, struct task_struct *task,
		     struct stk_event *event, unsigned long switches);

#endif /* STK_SPAN_SLEEP_H */
