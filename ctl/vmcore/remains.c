// SPDX-License-Identifier: GPL-2.0
/* Turns a capture's page list and buffers into the stream that it would have had. */
#include "record/swap.h"
#include "util/error.h"
#include "vmcore/remains.h"

#define BATCH_SIZE (256 << 10)

/* The first record is the settings. The last may be cut, or all from some damage on. */
static void take_records(struct remains *remains, struct buf *kept)
{
	struct cursor cursor = cursor_of(kept);
	const struct stk_header *record;
	struct event event;

	if (remains->pagelist->is_swapped)
		swap_records(kept->data, kept->size);
	while ((record = cursor_next(&cursor)) &&
	       !record_check(record, &event)) {
		if (record->type == REC_SETTINGS)
			settings_from_record(&remains->settings, record);
		else if (record->type == REC_SOURCE ||
			 record->type == REC_STRINGS)
			buf_add(&remains->records, record, record->size);
	}
}

bool remains_open(struct remains *remains, const struct pagelist *pagelist)
{
	const struct stk_vmcore_capture *head = &remains->head;
	struct buf __free(buf) kept = {};
	size_t offset = sizeof(*head);
	struct region region;

	*remains = (struct remains){ .pagelist = pagelist };
	if (pagelist->head.kind != STK_VMCORE_CAPTURE ||
	    !pagelist_get(pagelist, 0, &remains->head, sizeof(*head)) ||
	    (head->word_size != sizeof(u32) && head->word_size != sizeof(u64)))
		return false;

	while (pagelist_next_item(pagelist, &offset, &region)) {
		if (region.item.kind == STK_VMCORE_RECORDS)
			buf_add(&kept, region.pages, region.item.size);
		else if (region.item.kind == STK_VMCORE_RING)
			buf_add(&remains->rings, &region, sizeof(region));
		else if (region.item.kind == STK_VMCORE_COUNTERS)
			buf_add(&remains->counters, &region, sizeof(region));
		else if (region.item.kind == STK_VMCORE_BUCKETS)
			remains->buckets = region;
		else if (region.item.kind == STK_VMCORE_CHUNKS)
			remains->chunks = region;
	}
	take_records(remains, &kept);
	return true;
}

void remains_free(struct remains *remains)
{
	settings_free(&remains->settings);
	buf_free(&remains->records);
	buf_free(&remains->rings);
	buf_free(&remains->counters);
	buf_free(&remains->found);
}

bool remains_spend(struct remains *remains, u64 size)
{
	bool has_enough;

	if (!remains->budget)
		return true;
	has_enough = size <= *remains->budget;
	*remains->budget = sub_u64(*remains->budget, size);
	return has_enough;
}

/* Each ring has the counters of its CPU, which tell how many events it no longer holds. */
static void find_in_ring(struct remains *remains, u32 index)
{
	const struct region *counters = (void *)remains->counters.data;
	u64 kinds = min_u64(remains->head.loss_kinds, STK_LOSS_KINDS);
	u64 found, events, lost, i;
	bool is_whole;

	found = ring_find_events(remains, index, &is_whole);
	if (index >= buf_count(&remains->counters, *counters) ||
	    !region_number(&counters[index], 0, sizeof(u64), &events)) {
		remains->missing += (1 + kinds) * sizeof(u64);
		return;
	}
	remains->lost[is_whole ? STK_LOSS_OVERWRITTEN : STK_LOSS_UNRECOVERED] +=
		sub_u64(events, found);
	for (i = 0; i < kinds; i++) {
		if (region_number(&counters[index], (1 + i) * sizeof(u64),
				  sizeof(u64), &lost))
			remains->lost[i] += lost;
	}
}

/* The open trees come last, where a reader looks for the crash. */
static int compare_found(const void *left, const void *right)
{
	const struct found *a = left, *b = right;

	return compare_u64(a->ring == OPEN_TREE, b->ring == OPEN_TREE) ?:
		       compare_u64(a->time, b->time);
}

/* A user stack can't be unwound without the mappings, which stkctl had taken out of the kernel. */
static void add_event(struct remains *remains, const struct buf *record,
		      struct buf *batch)
{
	struct cursor parts = { record->data + sizeof(struct stk_event),
				record->size - sizeof(struct stk_event) };
	const struct stk_header *part;
	size_t start = batch->size;

	buf_add(batch, record->data, sizeof(struct stk_event));
	while ((part = cursor_next(&parts))) {
		remains->user_stacks += part->type == STK_PART_UREGS;
		if (part->type != STK_PART_UREGS &&
		    part->type != STK_PART_UWORDS &&
		    part->type != STK_PART_URETURNS)
			buf_add(batch, part, part->size);
	}
	((struct stk_header *)(batch->data + start))->size = batch->size -
							     start;
}

static int put_events(struct remains *remains, struct symbolizer *symbolizer)
{
	const struct region *rings = (void *)remains->rings.data;
	struct buf __free(buf) record = {};
	const struct found *found;
	int err = 0;

	/* All of them have been paid for. */
	remains->budget = NULL;
	buf_for_each(found, &remains->found) {
		if (found->ring == OPEN_TREE ?
			    !slot_load_tree(remains, found->place, &record) :
			    !ring_load_event(&rings[found->ring], found->place,
					     &record))
			err = fail(
				"%s has changed meanwhile; stop the machine first, or copy the file",
				remains->pagelist->memory->path);
		else
			add_event(remains, &record, &symbolizer->records);
		if (!err && symbolizer->records.size >= BATCH_SIZE)
			err = symbolizer_put(symbolizer, false);
		if (err)
			break;
	}
	if (err)
		return err;
	return symbolizer_put(symbolizer, false);
}

/* The capture is taken to have ended with its latest event. */
static int put_end(const struct remains *remains, struct stream *stream)
{
	struct stk_totals totals = { .events = stream->tally.events };
	struct rec_time end = { .header = { REC_END, 0, sizeof(end) } };
	struct buf __free(buf) record = {};
	const struct found *found;
	u64 elapsed = 0;
	int err;

	buf_add(&record, &totals, sizeof(totals));
	buf_add(&record, remains->lost, sizeof(remains->lost));
	err = stream_put(stream, record_seal(&record, (int)STK_REC_TOTALS));
	if (err)
		return err;

	buf_for_each(found, &remains->found)
		elapsed = max_u64(elapsed,
				  sub_u64(found->time, remains->head.time));
	end.seconds = (remains->head.real_time + elapsed) / NSEC_PER_SEC;
	return stream_put(stream, &end.header);
}

int remains_put(struct remains *remains, struct vmcore_names *names,
		struct stream *stream)
{
	struct symbolizer symbolizer = { .names = &names->source,
					 .stream = stream };
	u32 i;
	int err;

	for (i = 0; i < buf_count(&remains->rings, struct region); i++)
		find_in_ring(remains, i);
	slots_find_trees(remains);
	buf_sort(&remains->found, sizeof(struct found), compare_found);

	err = stream_put_settings(stream, &remains->settings);
	if (!err)
		err = vmcore_names_begin(names, &remains->settings, stream);
	if (!err)
		err = symbolizer_put_sources(&symbolizer, &remains->records);
	if (!err)
		err = put_events(remains, &symbolizer);
	symbolizer_free(&symbolizer);
	if (err)
		return err;
	return put_end(remains, stream);
}
