/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the stacks of the threads that went to sleep before a capture began. */
#ifndef STK_SPAN_SEED_SLEEPERS_H
#define STK_SPAN_SEED_SLEEPERS_H

#include "collect/task.h"
#include "span/span.h"

/*
 * May sleep. For a span source's @seed: calls @seed, with an empty description, for each task that
 * passes the filter. *@next_id is its position, and starts at 1.
 */
int stk_seed_sleepers(struct stk_span_source *spans, int *next_id,
		      void (*seed)(struct stk_span_source *spans,
				   struct stk_task_desc *desc,
				   struct task_struct *task));

/* Leaves in a description's event what the capture itself would have collected. */
void stk_seed_trim(struct stk_event *event, struct task_struct *task,
		   const struct stk_collector *collector);

#endif /* STK_SPAN_SEED_SLEEPERS_H */
