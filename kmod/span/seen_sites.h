/* SPDX-License-Identifier: GPL-2.0 */
/* The set of functions that have been seen in trees, to narrow the hooks to. */
#ifndef STK_SPAN_SEEN_SITES_H
#define STK_SPAN_SEEN_SITES_H

#include "span/slot.h"

#define STK_SEEN_SITES_BITS 14

struct stk_seen_sites {
	bool over; /* nothing more is added */
	bool begun;
	bool overflow;
	unsigned long since; /* the jiffies of the first tree */
	unsigned long sites[1 << STK_SEEN_SITES_BITS]; /* 0 where there is none */
};

/* Inside the guard. */
void stk_seen_sites_add_tree(struct stk_seen_sites *seen,
			     struct stk_slot *slot);

#endif /* STK_SPAN_SEEN_SITES_H */
