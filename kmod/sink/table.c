// SPDX-License-Identifier: GPL-2.0
/*
 * One CPU's table that counts equal events. The whole event is the key, so a
 * hash collision never merges two of them.
 *
 * An NMI may insert while an insertion is under way. At worst that makes two
 * entries for one key, and the reader adds them up as it does those of two CPUs.
 */

#include <asm/local64.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "sink/table.h"

/* One bucket for this many bytes, which is about a shallow stack. */
#define STK_TABLE_BYTES_PER_BUCKET 128

struct stk_entry {
	local64_t count;
	u32 next;
	u32 hash;
	struct stk_event event; /* followed by its parts */
};

static u32 stk_table_first(const struct stk_table *table)
{
	return sizeof(u32) << (32 - table->bucket_shift);
}

static struct stk_entry *stk_table_entry(struct stk_table *table, u32 offset)
{
	return (void *)table->memory + offset;
}

static u32 stk_entry_size(const struct stk_event *event)
{
	return offsetof(struct stk_entry, event) + event->header.size;
}

static void stk_table_clear(struct stk_table *table)
{
	table->latest = 0;
	table->drained = stk_table_first(table);
	memset(table->memory, 0, table->drained);
	local_set(&table->used, table->drained);
}

int stk_table_init(struct stk_table *table, u32 size, int node)
{
	table->memory = vmalloc_node(size, node);
	if (!table->memory)
		return -ENOMEM;
	table->size = size;
	table->bucket_shift = 32 - ilog2(size / STK_TABLE_BYTES_PER_BUCKET);
	stk_table_clear(table);
	return 0;
}

void stk_table_destroy(struct stk_table *table)
{
	vfree(table->memory);
}

bool stk_table_empty(const struct stk_table *table)
{
	return local_read(&table->used) == stk_table_first(table);
}

bool stk_table_filling(const struct stk_table *table)
{
	return local_read(&table->used) >= table->size / 4;
}

/* The key is @cpu, @epoch and the parts. */
static const u64 *stk_event_key(const struct stk_event *event)
{
	return (const void *)event + offsetof(struct stk_event, cpu);
}

/* These two take the @words before each end, with an index that counts up to 0 for a short loop. */
static u32 stk_event_hash(const u64 *end, long words)
{
	u64 hash = 0;
	long i;

	STK_UNROLL(4)
	for (i = -words; i < 0; i++)
		hash = (hash + end[i]) * GOLDEN_RATIO_64;
	/* A product hands nothing down, so the upper half of a word has reached few bits yet. */
	return (hash ^ hash >> 32) * GOLDEN_RATIO_64 >> 32;
}

static __always_inline bool stk_event_same(const u64 *end, const u64 *other_end,
					   long words)
{
	long i = -words;

	if (words & 1 && end[i] != other_end[i])
		return false;
	for (i += words & 1; i; i += 2) {
		if (end[i] != other_end[i] || end[i + 1] != other_end[i + 1])
			return false;
	}
	return true;
}

/* The table may be filled up to @limit. */
static noinline enum stk_table_result stk_table_insert(
	struct stk_table *table, const struct stk_event *event, u32 hash,
	u32 limit)
{
	u32 *bucket = &table->memory[hash >> table->bucket_shift];
	u32 size = stk_entry_size(event);
	struct stk_entry *entry;
	long offset;

	do {
		offset = local_read(&table->used);
		if (offset + size > limit)
			return STK_TABLE_FULL;
	} while (local_cmpxchg(&table->used, offset, offset + size) != offset);

	entry = stk_table_entry(table, offset);
	local64_set(&entry->count, event->count);
	entry->hash = hash;
	memcpy((void *)entry + offsetof(struct stk_entry, event), event,
	       event->header.size);

	/* An entry that an NMI links in between drops out of the chain only. */
	entry->next = READ_ONCE(*bucket);
	barrier();
	WRITE_ONCE(*bucket, offset);

	if (offset < table->size / 4 && stk_table_filling(table))
		return STK_TABLE_FILLING;
	return STK_TABLE_COUNTED;
}

static inline bool stk_entry_has(const struct stk_entry *entry,
				 const struct stk_event *event, long words)
{
	return entry->event.header.size == event->header.size &&
	       stk_event_same(stk_event_key(event) + words,
			      stk_event_key(&entry->event) + words, words);
}

/* The last @unkeyed bytes of the event don't matter. Sets *@hash if there is no such entry. */
static __always_inline struct stk_entry *stk_table_find(
	struct stk_table *table, const struct stk_event *event, size_t unkeyed,
	u32 *hash)
{
	long words = (event->header.size - unkeyed -
		      offsetof(struct stk_event, cpu)) /
		     sizeof(u64);
	u32 offset = READ_ONCE(table->latest);

	/* A hot path comes many times in a row, and a different one soon shows it. */
	if (offset &&
	    stk_entry_has(stk_table_entry(table, offset), event, words))
		return stk_table_entry(table, offset);

	*hash = stk_event_hash(stk_event_key(event) + words, words);
	offset = READ_ONCE(table->memory[*hash >> table->bucket_shift]);
	while (offset) {
		struct stk_entry *entry = stk_table_entry(table, offset);

		if (entry->hash == *hash &&
		    stk_entry_has(entry, event, words)) {
			WRITE_ONCE(table->latest, offset);
			return entry;
		}
		offset = entry->next;
	}
	return NULL;
}

enum stk_table_result stk_table_count(struct stk_table *table,
				      const struct stk_event *event)
{
	u32 hash = 0;
	struct stk_entry *entry = stk_table_find(table, event, 0, &hash);

	if (!entry)
		return stk_table_insert(table, event, hash, table->size);
	local64_add(event->count, &entry->count);
	return STK_TABLE_COUNTED;
}

static u64 *stk_span_extra(struct stk_span *span)
{
	return (u64 *)span - 1;
}

enum stk_table_result stk_table_sum(struct stk_table *table,
				    struct stk_event *event, bool has_extra)
{
	struct stk_span *span = stk_event_span(event), *sum;
	bool is_measure = stk_span_is_measure(span);
	struct stk_entry *entry;
	u32 hash = 0;

	entry = stk_table_find(
		table, event,
		(void *)(span + 1) - (void *)(has_extra ? stk_span_extra(span) :
							  &span->total),
		&hash);
	/* A lost stack is one gap. A lost measure would leave a span open for ever. */
	if (!entry)
		return stk_table_insert(table, event, hash,
					is_measure ? table->size :
						     table->size / 4 * 3);
	sum = stk_event_span(&entry->event);
	local64_add(event->count, &entry->count);
	sum->total += span->total;
	if (has_extra)
		*stk_span_extra(sum) += *stk_span_extra(span);
	if (is_measure)
		sum->longest = max(sum->longest, span->longest);
	span->id = sum->id;
	return STK_TABLE_COUNTED;
}

ssize_t stk_table_drain(struct stk_table *table, char __user *buf, size_t size)
{
	size_t copied = 0;

	if (stk_table_empty(table))
		return 0;

	while (table->drained < local_read(&table->used)) {
		void *entry = stk_table_entry(table, table->drained);
		struct stk_event *event = entry +
					  offsetof(struct stk_entry, event);

		if (event->header.size > size - copied)
			return copied;
		event->count =
			local64_read(&((struct stk_entry *)entry)->count);
		if (copy_to_user(buf + copied, event, event->header.size))
			return copied ?: -EFAULT;
		copied += event->header.size;
		table->drained += stk_entry_size(event);
		cond_resched();
	}
	stk_table_clear(table);
	return copied;
}
