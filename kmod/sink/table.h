/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's table that counts equal events. */
#ifndef STK_SINK_TABLE_H
#define STK_SINK_TABLE_H

#include <asm/local.h>
#include <stk/record.h>

struct stk_table {
	/* Offsets in @memory, where the buckets come first; 0 ends a chain. */
	u32 *memory;
	u32 size;
	unsigned int bucket_shift;
	local_t used;
	u32 drained;
	u32 latest; /* the entry that was counted last; or 0 */
	struct stk_table *
		overflow; /* a spare one that takes what does not fit; or NULL */
};

enum stk_table_result {
	STK_TABLE_COUNTED,
	STK_TABLE_FILLING, /* counted, and the reader is due */
	STK_TABLE_FULL,
};

/* These may sleep. */
int stk_table_init(struct stk_table *table, u32 size, int node);
void stk_table_destroy(struct stk_table *table);

/*
 * Copies out whole records that have not been drained, while nobody counts in
 * the table. Returns the bytes copied or -EFAULT. Once the last record is out,
 * the table is empty again. May sleep.
 */
ssize_t stk_table_drain(struct stk_table *table, char __user *buf, size_t size);

/* Any context. */
bool stk_table_empty(const struct stk_table *table);
bool stk_table_filling(const struct stk_table *table);

/* Inside the guard, on the table's CPU. */
enum stk_table_result stk_table_count(struct stk_table *table,
				      const struct stk_event *event);
/*
 * The same for an event with a span, whose @id becomes the entry's. With @has_extra, the word
 * before the span is summed too, and what comes before that must tell the event apart. Not in a
 * handler that has interrupted another.
 */
enum stk_table_result stk_table_sum(struct stk_table *table,
				    struct stk_event *event, bool has_extra);

static inline struct stk_span *stk_event_span(struct stk_event *event)
{
	return (struct stk_span *)((void *)event + event->header.size) - 1;
}

static inline bool stk_span_is_measure(const struct stk_span *span)
{
	return span->kind > STK_SPAN_SAMPLE;
}

#endif /* STK_SINK_TABLE_H */
