/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the calls that carried an error up to a root. */
#ifndef STKCTL_VIEW_WHY_H
#define STKCTL_VIEW_WHY_H

#include "view/tree.h"

enum blame {
	BLAME_ON_PATH = 1 << 0,
	BLAME_ORIGIN = 1 << 1, /* none of its children is */
	BLAME_CANDIDATE = 1 << 2, /* it may not be, or a caller of it may not */
	BLAME_UNSURE =
		1 << 3, /* the error is its own, or from one of its candidates */
	BLAME_UNSEEN =
		1 << 4, /* it may have had children that are not in the tree */
};

/* Sets the @blame of @root, which has failed, and of the calls beneath it. They must have their sizes. */
void why_blame(struct view *view, const struct event *event, struct node *root);

#endif /* STKCTL_VIEW_WHY_H */
