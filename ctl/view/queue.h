/* SPDX-License-Identifier: GPL-2.0 */
/* Holds events back until they can be handed to a view in order of time. */
#ifndef STKCTL_VIEW_QUEUE_H
#define STKCTL_VIEW_QUEUE_H

#include "record/record.h"

struct view;

/* Empty when zeroed. */
struct queue {
	struct buf records;
	struct buf places;
	/* What the last release left: how much, and the latest time in it. */
	size_t size_left;
	u64 latest_left;
};

void queue_add(struct queue *queue, const struct stk_event *head);

/* Hands on the events from before @time. They may wait for a @time that passes all it kept. */
void queue_release(struct view *view, u64 time);

void queue_free(struct queue *queue);

#endif /* STKCTL_VIEW_QUEUE_H */
