/* SPDX-License-Identifier: GPL-2.0 */
/* The distribution of a set of numbers, in at most 15 KiB. */
#ifndef STKCTL_PRINT_HISTOGRAM_H
#define STKCTL_PRINT_HISTOGRAM_H

#include "print/print.h"

/* Empty when zeroed. */
struct histogram {
	u64 count;
	u64 min;
	u64 max;
	unsigned int first; /* the bucket that @buckets starts with */
	struct buf buckets; /* u64 */
};

void histogram_add(struct histogram *histogram, u64 value);

/* The value of nearest rank, to within 1/64; 0 if there is none. */
u64 histogram_percentile(const struct histogram *histogram,
			 unsigned int percent);

/* The exact number of values whose histogram_log2() is @power. */
u64 histogram_octave(const struct histogram *histogram, unsigned int power);

/* Rounded down; 0 for 0. */
static inline unsigned int histogram_log2(u64 value)
{
	return 63 - __builtin_clzll(value | 1);
}

/* Of nanoseconds, and not empty. In text it ends the line of its title; in JSON it is "buckets". */
void histogram_print(struct printer *out, const struct histogram *durations);

void histogram_free(struct histogram *histogram);

#endif /* STKCTL_PRINT_HISTOGRAM_H */
