// SPDX-License-Identifier: GPL-2.0
/*
 * Values with fractions, which only folded text has. They are summed apart from
 * the whole parts, and at the end all become whole numbers of one small unit.
 */
#include "flame/profile.h"

#define MAX_DECIMALS 9
#define BILLION 1000000000
#define MAX_EXACT 0x1p53 /* in the page, whose numbers are doubles */

static u64 power_of_ten(unsigned int exponent)
{
	u64 power = 1;

	while (exponent--)
		power *= 10;
	return power;
}

void profile_count_fraction(struct profile *profile, u32 node, u32 billionths)
{
	struct buf *fractions = &profile->fractions[profile->is_diff];
	size_t size = (node + (size_t)1) * sizeof(u64);

	if (fractions->size < size)
		buf_fill(fractions, 0, size - fractions->size);
	((u64 *)fractions->data)[node] += billionths;
}

/* Returns the sum of @fractions, and raises @decimals to what they need. */
static double survey(const struct buf *fractions, unsigned int *decimals)
{
	const u64 *fraction;
	double sum = 0;

	buf_for_each(fraction, fractions) {
		sum += (double)*fraction / BILLION;
		while (*fraction % power_of_ten(MAX_DECIMALS - *decimals))
			++*decimals;
	}
	return sum;
}

static u64 join(const struct profile *profile, u64 whole,
		const struct buf *fractions, u32 node)
{
	u64 step = power_of_ten(MAX_DECIMALS - profile->decimals), part = 0;

	if (node < buf_count(fractions, u64))
		part = (((u64 *)fractions->data)[node] + step / 2) / step;
	return whole * power_of_ten(profile->decimals) + part;
}

bool profile_settle(struct profile *profile)
{
	const struct buf *after = &profile->fractions[profile->is_diff];
	const struct buf *before = &profile->fractions[!profile->is_diff];
	unsigned int needed = 0;
	double sum;
	u32 node;

	if (!after->size && !before->size)
		return true;
	sum = profile->total + survey(after, &needed) + profile->total_before +
	      survey(before, &needed);
	/* The fractions are lost in such a sum, and could make it overflow. */
	if (sum > MAX_EXACT)
		return false;
	profile->decimals = needed;
	while (sum * power_of_ten(profile->decimals) > MAX_EXACT)
		profile->decimals--;

	profile->total = 0;
	profile->total_before = 0;
	for (node = 0; node < profile_size(profile); node++) {
		u64 *value = &profile_at(profile, node)->self;

		*value = join(profile, *value, after, node);
		profile->total += *value;
		if (node >= buf_count(&profile->before, u64))
			continue;
		value = (u64 *)profile->before.data + node;
		*value = join(profile, *value, before, node);
		profile->total_before += *value;
	}
	return profile->decimals == needed;
}

void profile_format(struct buf *out, u64 value, unsigned int decimals)
{
	for (; decimals && value % 10 == 0; decimals--)
		value /= 10;
	buf_add_dec(out, value / power_of_ten(decimals), 1);
	if (!decimals)
		return;
	buf_add_char(out, '.');
	buf_add_dec(out, value % power_of_ten(decimals), decimals);
}
