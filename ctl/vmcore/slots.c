// SPDX-License-Identifier: GPL-2.0
/*
 * Finishes the trees that were open, as the module does when a capture stops. kmod/span/slot.h has
 * the structures. Another CPU may have been in the middle of adding a call.
 */
#include <byteswap.h>

#include "record/swap.h"
#include "vmcore/remains.h"

#define CHUNK_SIZE 4096
#define BUCKET_WORDS 16
#define BUCKET_WAYS 7

/* The pointer at @place among the chunks, as such a place; UINT64_MAX for NULL. */
static bool read_pointer(const struct remains *remains, u64 place, u64 *target)
{
	if (!region_number(&remains->chunks, place, remains->head.word_size,
			   target))
		return false;
	*target = *target ? *target - remains->chunks.item.address : UINT64_MAX;
	return true;
}

/* Appends the bytes of the chunk at @place, and of those that follow it. */
static bool add_chunks(struct remains *remains, u64 place, struct buf *bytes)
{
	u64 word = remains->head.word_size;
	u64 left = remains->chunks.item.size / CHUNK_SIZE;

	while (place != UINT64_MAX) {
		u64 start = place + ALIGN(3 * word, STK_ALIGN), end;

		if (!left-- || !remains_spend(remains, CHUNK_SIZE) ||
		    !read_pointer(remains, place + word, &end) ||
		    end - start > CHUNK_SIZE || (end - start) % STK_ALIGN ||
		    !region_read(&remains->chunks, start,
				 buf_extend(bytes, end - start), end - start) ||
		    !read_pointer(remains, place, &place))
			return false;
	}
	return true;
}

static void set_header(const struct remains *remains, void *at, u16 type,
		       u32 size)
{
	*(struct stk_header *)at =
		remains->pagelist->is_swapped ?
			(struct stk_header){ bswap_16(type), 0,
					     bswap_32(size) } :
			(struct stk_header){ type, 0, size };
}

static u64 start_of(const struct remains *remains, const struct stk_call *call)
{
	return number_at(&call->start, sizeof(u64),
			 remains->pagelist->is_swapped);
}

/* A call is noted before it is listed. */
static void drop_notes_after(const struct remains *remains, struct buf *notes,
			     size_t calls)
{
	const struct stk_note *note;

	buf_for_each(note, notes) {
		const struct stk_note own = {
			.kind = number_at(&note->kind, sizeof(u16),
					  remains->pagelist->is_swapped)
		};

		if (note_is_call(&own) && !calls--)
			notes->size = (const char *)note - notes->data;
	}
}

bool slot_load_tree(struct remains *remains, u32 place, struct buf *record)
{
	const struct stk_vmcore_capture *layout = &remains->head;
	struct buf __free(buf) notes = {};
	const struct stk_call *calls;
	u64 root, first_note, tree;
	struct event event;
	size_t count;

	record->size = 0;
	if (!read_pointer(remains, place + layout->slot_root, &root) ||
	    root == UINT64_MAX ||
	    !add_chunks(remains, place + layout->slot_first, record) ||
	    record->size < sizeof(struct stk_event) ||
	    !read_pointer(remains, place + layout->slot_notes, &first_note) ||
	    !add_chunks(remains, first_note, &notes) ||
	    notes.size % sizeof(struct stk_note))
		return false;

	/* So far, the event's size is that of what comes before its tree. */
	tree = number_at(&((struct stk_header *)record->data)->size,
			 sizeof(u32), remains->pagelist->is_swapped);
	count = sub_u64(record->size, tree + sizeof(struct stk_tree)) /
		sizeof(*calls);
	if (!count || tree < sizeof(struct stk_event) || tree % STK_ALIGN)
		return false;
	calls = ((struct stk_tree *)(record->data + tree))->calls;
	/* The start is written last. Until then, it is that of an earlier tree's call. */
	if (count > 1 && start_of(remains, &calls[count - 1]) <
				 start_of(remains, &calls[count - 2]))
		count--;
	((struct stk_event *)record->data)->time = calls->start;
	record->size = (const char *)(calls + count) - record->data;
	set_header(remains, record->data + tree, STK_PART_TREE,
		   record->size - tree);

	drop_notes_after(remains, &notes, count);
	if (notes.size) {
		set_header(remains,
			   buf_extend(record, sizeof(struct stk_notes)),
			   STK_PART_NOTES,
			   sizeof(struct stk_notes) + notes.size);
		buf_add(record, notes.data, notes.size);
	}
	set_header(remains, record->data, STK_REC_EVENT, record->size);
	if (remains->pagelist->is_swapped)
		swap_records(record->data, record->size);
	return !record_check((const void *)record->data, &event) &&
	       event.tree && event.tree->calls->flags & STK_CALL_UNFINISHED;
}

static void add_tree(struct remains *remains, u64 slot, struct buf *record)
{
	struct found found = { .ring = OPEN_TREE,
			       .place = slot - remains->chunks.item.address };
	struct event event;
	size_t i;

	if (!slot_load_tree(remains, found.place, record)) {
		remains->lost[STK_LOSS_UNRECOVERED]++;
		return;
	}
	record_check((const void *)record->data, &event);
	for (i = 0; i < event.nr_calls; i++)
		remains->lost[STK_LOSS_CALLS] += event.tree->calls[i].lost;
	found.time = event.head->time;
	buf_add(&remains->found, &found, sizeof(found));
	remains->open_trees++;
}

/* A bucket is a word that tells which ways are in use, and then a key and a slot for each. */
void slots_find_trees(struct remains *remains)
{
	const struct region *buckets = &remains->buckets;
	u64 word = remains->head.word_size, at, way;
	struct buf __free(buf) record = {};

	for (at = 0; at < buckets->item.size; at += BUCKET_WORDS * word) {
		u64 used, key, slot;

		if (!region_number(buckets, at, word, &used) ||
		    !remains_spend(remains, BUCKET_WORDS * word)) {
			remains->missing += BUCKET_WORDS * word;
			continue;
		}
		for (way = 0; way < BUCKET_WAYS; way++) {
			u64 place = at + (1 + 2 * way) * word;

			if (used >> way & 1 &&
			    region_number(buckets, place, word, &key) && key &&
			    region_number(buckets, place + word, word, &slot))
				add_tree(remains, slot, &record);
		}
	}
}
