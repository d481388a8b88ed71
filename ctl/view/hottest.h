/* SPDX-License-Identifier: GPL-2.0 */
/* The few stacks that have the most samples. */
#ifndef STKCTL_VIEW_HOTTEST_H
#define STKCTL_VIEW_HOTTEST_H

#include "view/stack.h"

/* Empty when zeroed. */
struct hottest {
	struct map counts; /* u64, by process and stack */
	u64 total;
};

void hottest_add(struct hottest *hottest, struct view *view,
		 const struct event *event);

/* The samples are those of the last @length nanoseconds. */
void hottest_print(struct hottest *hottest, struct printer *out, u64 length);

/* Leaves it empty and usable. */
void hottest_free(struct hottest *hottest);

#endif /* STKCTL_VIEW_HOTTEST_H */
