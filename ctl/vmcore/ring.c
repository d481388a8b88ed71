// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the events in a ring. Those that stkctl had read are wanted too, since its output may not
 * have reached a disk. Nothing tells where the oldest of them begins, or the first after some
 * damage, so every aligned place is tried until one holds an event.
 */
#include "record/swap.h"
#include "vmcore/remains.h"

static u64 size_of(const struct region *ring)
{
	return sub_u64(ring->item.size, ring->pagelist->head.page_size);
}

static bool read_wrapped(const struct region *ring, u32 place, void *to,
			 u32 size)
{
	u64 data = ring->pagelist->head.page_size;
	u32 start = place % size_of(ring);
	u32 first = min_u64(size, size_of(ring) - start);

	return region_read(ring, data + start, to, first) &&
	       region_read(ring, data, (char *)to + first, size - first);
}

/* Of the event that seems to begin with @head; or 0. A task's part looks like one without parts. */
static u32 event_size(const struct region *ring, const struct stk_event *head)
{
	bool is_swapped = ring->pagelist->is_swapped;
	u32 size = number_at(&head->header.size, sizeof(u32), is_swapped);

	if (number_at(&head->header.type, sizeof(u16), is_swapped) !=
		    STK_REC_EVENT ||
	    number_at(&head->cpu, sizeof(u32), is_swapped) != ring->item.cpu ||
	    size <= sizeof(*head) || size % STK_ALIGN || size > size_of(ring))
		return 0;
	return size;
}

bool ring_load_event(const struct region *ring, u32 place, struct buf *record)
{
	struct stk_event head;
	u32 size, done, piece;
	struct event event;

	record->size = 0;
	if (!read_wrapped(ring, place, &head, sizeof(head)))
		return false;
	size = event_size(ring, &head);
	/* In pieces, so that a false size takes no more memory than the image has. */
	for (done = 0; done < size; done += piece) {
		piece = min_u64(size - done, MEMORY_BLOCK);
		if (!read_wrapped(ring, place + done, buf_extend(record, piece),
				  piece))
			return false;
	}
	if (ring->pagelist->is_swapped)
		swap_records(record->data, size);
	return size && !record_check((const void *)record->data, &event);
}

struct bounds {
	u32 start; /* of what may be left */
	u32 tail; /* from here on, there is nothing but events */
	u32 head;
};

static bool read_bounds(const struct remains *remains,
			const struct region *ring, struct bounds *bounds)
{
	u32 size = size_of(ring);
	u64 head, tail;

	*bounds = (struct bounds){ 0, size, size };
	if (!region_number(ring, offsetof(struct stk_ring_control, head),
			   sizeof(u32), &head) ||
	    !region_number(ring, offsetof(struct stk_ring_control, tail),
			   sizeof(u32), &tail) ||
	    (u32)(head - tail) > size || (head | tail) % STK_ALIGN)
		return false;
	*bounds = (struct bounds){ tail, tail, head };
	/* At the head itself, an event may be half written. */
	if (!remains->head.is_black_box && (u32)(head - tail) < size)
		bounds->start = head - size + STK_ALIGN;
	return true;
}

u64 ring_find_events(struct remains *remains, u32 index, bool *is_whole)
{
	const struct region *ring = (struct region *)remains->rings.data +
				    index;
	u64 size = size_of(ring), count = 0;
	u64 faults = remains->missing + remains->damaged;
	struct buf __free(buf) record = {};
	struct bounds bounds;
	u32 at, step;

	*is_whole = false;
	if (size < MEMORY_BLOCK || size & (size - 1) || size > STK_MAX_BUFFER)
		return 0;
	if (!read_bounds(remains, ring, &bounds))
		remains->damaged += sizeof(struct stk_ring_control);

	for (at = bounds.start; at != bounds.head; at += step) {
		u32 left = bounds.head - at;
		struct stk_event head;

		step = STK_ALIGN;
		if (!read_wrapped(ring, at, &head, STK_ALIGN) ||
		    !remains_spend(remains, STK_ALIGN)) {
			step = min_u64(left, MEMORY_BLOCK - at % MEMORY_BLOCK);
			remains->missing += step;
		} else if (head.header.type &&
			   read_wrapped(ring, at, &head, sizeof(head)) &&
			   event_size(ring, &head) - 1 < left &&
			   remains_spend(remains, event_size(ring, &head)) &&
			   ring_load_event(ring, at, &record)) {
			const struct stk_event *event = (void *)record.data;
			struct found found = { event->time, index, at };

			buf_add(&remains->found, &found, sizeof(found));
			count += event->count;
			step = record.size;
		} else if (count || left <= bounds.head - bounds.tail) {
			remains->damaged += step;
		}
	}
	*is_whole = faults == remains->missing + remains->damaged;
	return count;
}
