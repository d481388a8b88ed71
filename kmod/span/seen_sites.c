// SPDX-License-Identifier: GPL-2.0
/* The set of functions that have been seen in trees, to narrow the hooks to. */

#include <linux/jiffies.h>

#include "span/seen_sites.h"

#define STK_SEEN_SITES_MAX_PROBES 64

static void stk_seen_sites_add(struct stk_seen_sites *seen, unsigned long site)
{
	unsigned int at = hash_32(site, STK_SEEN_SITES_BITS), probes;

	for (probes = 0; probes < STK_SEEN_SITES_MAX_PROBES; probes++) {
		unsigned long *place =
			&seen->sites[(at + probes) % ARRAY_SIZE(seen->sites)];
		unsigned long there = READ_ONCE(*place) ?:
							  cmpxchg(place, 0, site);

		if (!there || there == site)
			return;
	}
	WRITE_ONCE(seen->overflow, true);
}

/* From the finished tree, so that looking adds nothing to any duration. */
void stk_seen_sites_add_tree(struct stk_seen_sites *seen, struct stk_slot *slot)
{
	struct stk_chunk *chunk = &slot->first;
	const struct stk_call *call = slot->root;

	/* The caller's stack may fill the chunks before the root's. */
	while ((void *)call < stk_chunk_data(chunk) ||
	       (void *)call >= chunk->free)
		chunk = chunk->next;
	while (chunk) {
		for (; (void *)call < chunk->free; call++)
			stk_seen_sites_add(seen, call->address);
		chunk = chunk->next;
		call = chunk ? stk_chunk_data(chunk) : NULL;
	}

	if (!READ_ONCE(seen->begun)) {
		WRITE_ONCE(seen->since, jiffies);
		/* Pairs with stk_tree_close_seen_sites(). */
		smp_store_release(&seen->begun, true);
	}
}
