// SPDX-License-Identifier: GPL-2.0
/* Links each node of a profile to its children, sorted. */
#include <stdlib.h>

#include "flame/order.h"

static int compare_names(const void *a, const void *b, void *profile)
{
	return strcmp(profile_text(profile, *(const u32 *)a),
		      profile_text(profile, *(const u32 *)b));
}

static void rank_names(struct order *order)
{
	u32 count = map_count(&order->profile->names), i;

	order->names = xzalloc((count + 1) * sizeof(u32));
	order->ranks = xzalloc((count + 1) * sizeof(u32));
	for (i = 0; i < count; i++)
		order->names[i] = i;
	qsort_r(order->names, count, sizeof(u32), compare_names,
		(void *)order->profile);
	for (i = 0; i < count; i++)
		order->ranks[order->names[i]] = i;
}

static int compare_descending(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)b, *(const u64 *)a);
}

static void adopt(struct order *order, u32 parent, u32 node)
{
	order->links[node].sibling = order->links[parent].child;
	order->links[parent].child = node;
}

static void sort_children(struct order *order, u32 parent, struct buf *keys)
{
	const u64 *key;
	u32 node;

	keys->size = 0;
	for (node = order->links[parent].child; node;
	     node = order->links[node].sibling) {
		u64 rank = order->ranks[profile_at(order->profile, node)->name];

		*(u64 *)buf_extend(keys, sizeof(u64)) = rank << 32 | node;
	}
	buf_sort(keys, sizeof(u64), compare_descending);
	order->links[parent].child = PROFILE_ROOT;
	buf_for_each(key, keys)
		adopt(order, parent, (u32)*key);
}

void order_init(struct order *order, const struct profile *profile)
{
	u32 count = profile_size(profile), node;
	struct buf __free(buf) keys = {};

	order->profile = profile;
	order->links = xzalloc((count + 1) * sizeof(*order->links));
	rank_names(order);
	for (node = 1; node < count; node++)
		adopt(order, profile_at(profile, node)->parent, node);
	for (node = 0; node < count; node++) {
		if (order->links[order->links[node].child].sibling)
			sort_children(order, node, &keys);
	}
}

void order_free(struct order *order)
{
	free(order->links);
	free(order->names);
	free(order->ranks);
}
