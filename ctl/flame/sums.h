/* SPDX-License-Identifier: GPL-2.0 */
/* A finished profile in order, with each node's value and all above it. */
#ifndef STKCTL_FLAME_SUMS_H
#define STKCTL_FLAME_SUMS_H

#include "flame/order.h"

struct sums {
	const struct profile *profile;
	struct order order;
	u64 *after; /* by node */
	u64 *before; /* NULL but for a difference */
	u8 *sides; /* the same; enum side */
};

void sums_init(struct sums *sums, const struct profile *profile);
void sums_free(struct sums *sums);

/* Normalised, if the profile is. */
static inline double sums_before(const struct sums *sums, u32 node)
{
	return sums->before ? sums->before[node] * sums->profile->scale : 0;
}

/* Both sides of a difference give width, so a stack on either one shows. */
static inline double sums_weight(const struct sums *sums, u32 node)
{
	return sums->after[node] + sums_before(sums, node);
}

#endif /* STKCTL_FLAME_SUMS_H */
