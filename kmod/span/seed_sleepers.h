/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the stacks of the threads that went to sleep before a capture began. */
#ifndef STK_SPAN_SEED_SLEEPERS_H
#define STK_SPAN_SEED_SLEEPERS_H

#include "collect/task.h"
#include "span/follower.h"

/*
 * May sleep. For a follower's @survey: calls @visit, with an empty portrait, for each task that
 * passes the filter. *@next_id is its position, and starts at 1.
 */
int stk_survey(struct stk_follower *follower, int *next_id,
	       void (*visit)(struct stk_follower *follower,
			     struct stk_portrait *portrait,
			     struct task_struct *task));

/* Leaves in a portrait's event what the capture itself would have collected. */
void stk_survey_trim(struct stk_event *event, struct task_struct *task,
		     const struct stk_collector *collector);

#endif /* STK_SPAN_SEED_SLEEPERS_H */
