/* SPDX-License-Identifier: GPL-2.0 */
/* Walks a finished profile from its root, with siblings in the order of names. */
#ifndef STKCTL_FLAME_ORDER_H
#define STKCTL_FLAME_ORDER_H

#include "flame/profile.h"

/* PROFILE_ROOT stands for none. */
struct order_links {
	u32 child;
	u32 sibling;
};

struct order {
	const struct profile *profile;
	struct order_links *links; /* by node */
	u32 *names; /* their numbers, sorted by text */
	u32 *ranks; /* by number, the place in @names */
};

/* A place in the walk. Zeroed, it is the root. */
struct place {
	u32 node;
	u32 depth;
};

void order_init(struct order *order, const struct profile *profile);
void order_free(struct order *order);

/* Steps to the next node that is not above this one. False at the end. */
static inline bool order_skip(const struct order *order, struct place *at)
{
	while (at->node && !order->links[at->node].sibling) {
		at->node = profile_at(order->profile, at->node)->parent;
		at->depth--;
	}
	at->node = order->links[at->node].sibling;
	return at->node;
}

/* Steps to the next node, parents first. False at the end. */
static inline bool order_next(const struct order *order, struct place *at)
{
	if (!order->links[at->node].child)
		return order_skip(order, at);
	at->node = order->links[at->node].child;
	at->depth++;
	return true;
}

#endif /* STKCTL_FLAME_ORDER_H */
