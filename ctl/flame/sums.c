// SPDX-License-Identifier: GPL-2.0
/* Adds each node's value to all below it. */
#include <stdlib.h>

#include "flame/sums.h"

void sums_init(struct sums *sums, const struct profile *profile)
{
	size_t size = (profile_size(profile) + 1) * sizeof(u64);
	u32 node;

	sums->profile = profile;
	sums->after = xzalloc(size);
	sums->before = profile->is_diff ? xzalloc(size) : NULL;
	sums->sides = profile->is_diff ? xzalloc(size / sizeof(u64)) : NULL;
	order_init(&sums->order, profile);

	for (node = profile_size(profile); node-- > 1;) {
		const struct profile_node *at = profile_at(profile, node);

		sums->after[node] += at->self;
		sums->after[at->parent] += sums->after[node];
		if (!sums->before)
			continue;
		sums->before[node] += profile_before(profile, node);
		sums->before[at->parent] += sums->before[node];
		sums->sides[node] |= at->sides;
		sums->sides[at->parent] |= sums->sides[node];
	}
}

void sums_free(struct sums *sums)
{
	order_free(&sums->order);
	free(sums->after);
	free(sums->before);
	free(sums->sides);
}
