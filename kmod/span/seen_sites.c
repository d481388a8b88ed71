// SPDX-License-Identifier: GPL-2.0
/* The set of functions that have been seen in trees, to narrow the hooks to. */

#include <linux/jiffies.h>

#include "span/seen_sites.h"

#define STK_LOOK_MAX_PROBES 64

static void stk_look_add(struct stk_look *look, unsigned long site)
{
	unsigned int at = hash_32(site, STK_LOOK_BITS), probes;

	for (probes = 0; probes < STK_LOOK_MAX_PROBES; probes++) {
		unsigned long *place =
			&look->sites[(at + probes) % ARRAY_SIZE(look->sites)];
		unsigned long there = READ_ONCE(*place) ?:
							  cmpxchg(place, 0, site);

		if (!there || there == site)
			return;
	}
	WRITE_ONCE(look->overflow, true);
}

/* From the finished tree, so that looking adds nothing to any duration. */
void stk_look_at(struct stk_look *look, struct stk_slot *slot)
{
	struct stk_chunk *chunk = &slot->first;
	const struct stk_call *call = slot->root;

	/* The caller's stack may fill the chunks before the root's. */
	while ((void *)call < stk_chunk_data(chunk) ||
	       (void *)call >= chunk->free)
		chunk = chunk->next;
	while (chunk) {
		for (; (void *)call < chunk->free; call++)
			stk_look_add(look, call->address);
		chunk = chunk->next;
		call = chunk ? stk_chunk_data(chunk) : NULL;
	}

	if (!READ_ONCE(look->begun)) {
		WRITE_ONCE(look->since, jiffies);
		/* Pairs with stk_tree_end_look(). */
		smp_store_release(&look->begun, true);
	}
}
