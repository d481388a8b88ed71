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

#endif /* STK_SPAN_SLEEP_H */
