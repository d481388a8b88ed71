/* SPDX-License-Identifier: GPL-2.0 */
/* Leaves of a tree only the calls that were asked for. */
#ifndef STKCTL_VIEW_CUT_H
#define STKCTL_VIEW_CUT_H

#include "view/tree.h"

/* The options of report are under these keys, beside those that the recording was made with. */
#define CUT_KEY(option) "cut-" option

/* Zero it, then call cut_init(). */
struct cut {
	bool is_active;
	bool failing;
	bool why;
	u32 depth;
	u64 slower_than;
	struct map verdicts; /* of the patterns, by function */
	struct buf all; /* struct node */
	u64 shown;
	u64 left_out;
};

void cut_init(struct view *view);

/* Calls @show for each tree that is left of @event's, with the view's tree set to it. */
void cut_show(struct view *view, const struct event *event,
	      void (*show)(struct view *view, const struct event *event));

/* Says how many trees were left out, if any. */
void cut_report(const struct cut *cut);
void cut_free(struct cut *cut);

#endif /* STKCTL_VIEW_CUT_H */
