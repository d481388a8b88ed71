/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the measures of spans together with their sites, and hands a view whole events
 * with a value. <stk/record.h> tells what those are.
 */
#ifndef STKCTL_VIEW_JOIN_H
#define STKCTL_VIEW_JOIN_H

#include "record/record.h"
#include "util/map.h"

struct view;

/* Empty when zeroed. */
struct join {
	struct map sites; /* by id */
	size_t nr_ended; /* of those */
	struct buf measures; /* whole records */
};

/* Takes an event that has a span. */
void join_add(struct view *view, const struct event *event);

/* After a round of draining: every measure so far has had its site. */
void join_round(struct view *view);

/* After a recording: what has not been freed by now is still allocated. */
void join_end(struct view *view);

void join_free(struct join *join);

#endif /* STKCTL_VIEW_JOIN_H */
