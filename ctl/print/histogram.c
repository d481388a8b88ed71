// SPDX-License-Identifier: GPL-2.0
/*
 * Counts values in 32 buckets for each power of two.
 *
 * Only the buckets from the least value to the greatest take memory.
 */
#include "print/histogram.h"

#define SUB_BITS 5
#define SUB_BUCKETS (1U << SUB_BITS)

static unsigned int bucket_of(u64 value)
{
	unsigned int shift = sub_u64(histogram_log2(value), SUB_BITS);

	return shift * SUB_BUCKETS + (value >> shift);
}

static u64 middle_of(unsigned int bucket)
{
	unsigned int shift = sub_u64(bucket / SUB_BUCKETS, 1);

	return ((u64)(bucket - shift * SUB_BUCKETS) << shift) +
	       (1ULL << shift) / 2;
}

void histogram_add(struct histogram *histogram, u64 value)
{
	struct buf *buckets = &histogram->buckets;
	unsigned int bucket = bucket_of(value);
	size_t offset;

	if (!histogram->count++) {
		histogram->first = bucket;
		histogram->min = value;
	}
	histogram->min = min_u64(histogram->min, value);
	histogram->max = max_u64(histogram->max, value);

	if (bucket < histogram->first) {
		size_t more = (histogram->first - bucket) * sizeof(u64);

		buf_extend(buckets, more);
		memmove(buckets->data + more, buckets->data,
			buckets->size - more);
		memset(buckets->data, 0, more);
		histogram->first = bucket;
	}
	offset = (bucket - histogram->first) * sizeof(u64);
	if (offset >= buckets->size)
		buf_fill(buckets, 0, offset + sizeof(u64) - buckets->size);
	(*(u64 *)(void *)(buckets->data + offset))++;
}

u64 histogram_percentile(const struct histogram *histogram,
			 unsigned int percent)
{
	u64 rank = (histogram->count * percent + 99) / 100, seen = 0;
	unsigned int bucket = histogram->first;
	const u64 *count;

	if (rank == histogram->count)
		return histogram->max;
	buf_for_each(count, &histogram->buckets) {
		seen += *count;
		if (seen >= rank)
			break;
		bucket++;
	}
	return min_u64(max_u64(middle_of(bucket), histogram->min),
		       histogram->max);
}

u64 histogram_octave(const struct histogram *histogram, unsigned int power)
{
	unsigned int bucket = histogram->first;
	const u64 *count;
	u64 sum = 0;

	buf_for_each(count, &histogram->buckets) {
		if (histogram_log2(middle_of(bucket++)) == power)
			sum += *count;
	}
	return sum;
}

void histogram_free(struct histogram *histogram)
{
	buf_free(&histogram->buckets);
}

#define BAR_WIDTH 40

static void print_bucket(struct printer *out, unsigned int power, u64 count,
			 u64 highest)
{
	unsigned int i;

	json_open(out, NULL, '{');
	print_uint(out, "from_ns", power ? 1ULL << power : 0, 10);
	print_text(out, " -> ");
	print_uint(out, "to_ns", (2ULL << power) - 1, -20);
	print_text(out, " : ");
	print_uint(out, "count", count, -8);
	print_text(out, " |");
	for (i = 1; i <= BAR_WIDTH; i++)
		print_text(out, i * highest <= count * BAR_WIDTH ? "*" : " ");
	print_text(out, "|\n");
	json_close(out, '}');
}

void histogram_print(struct printer *out, const struct histogram *durations)
{
	unsigned int first = histogram_log2(durations->min), power;
	unsigned int last = histogram_log2(durations->max);
	u64 highest = 0;

	for (power = first; power <= last; power++)
		highest = max_u64(highest, histogram_octave(durations, power));

	print_text(
		out,
		":\n               nsecs               : count    distribution\n");
	json_open(out, "buckets", '[');
	for (power = first; power <= last; power++)
		print_bucket(out, power, histogram_octave(durations, power),
			     highest);
	json_close(out, ']');
}
