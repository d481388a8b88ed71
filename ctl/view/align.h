/* SPDX-License-Identifier: GPL-2.0 */
/* Pairs the items of two lists, in order, so that as much as possible is alike. */
#ifndef STKCTL_VIEW_ALIGN_H
#define STKCTL_VIEW_ALIGN_H

#include "util/buf.h"

struct align_item {
	u64 name; /* only items with the same one are paired */
	u64 hash; /* of all of it; those with the same one are preferred */
	const void *data;
};

/* The data of an item of each list; or NULL for the list that lacks it. */
struct align_pair {
	const void *sides[2];
};

/* Appends to @pairs. Time grows with the lengths, since it looks only a thousand items ahead. */
void align(const struct buf lists[2], struct buf *pairs);

#endif /* STKCTL_VIEW_ALIGN_H */
