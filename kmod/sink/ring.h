/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's ring of records, which user space maps and drains. */
#ifndef STK_SINK_RING_H
#define STK_SINK_RING_H

#include <asm/local.h>
#include <linux/mm_types.h>
#include <linux/string.h>
#include <stk/record.h>

#define STK_RING_RECENT 16

struct stk_ring {
	struct stk_ring_control *control; /* user space may write all of it */
	void *data;
	u32 size;
	local_t head; /* the end of what is reserved */
	local_t writers; /* more than one only in an NMI */
	/* For a crash: the records so far, and where the latest begin. An NMI may cost one its place. */
	unsigned long count;
	u32 recent[STK_RING_RECENT];
};

/* These may sleep. @size is a power of two, and at least a page. */
int stk_ring_init(struct stk_ring *ring, u32 size);
void stk_ring_destroy(struct stk_ring *ring);
int stk_ring_map(struct stk_ring *ring, struct vm_area_struct *vma);

/* Whether the reader is due. Any context. */
static STK_HOT_INLINE bool stk_ring_filling(const struct stk_ring *ring)
{
	u32 used = local_read(&ring->head) - READ_ONCE(ring->control->tail);

	return used >= ring->size / 4;
}

/* Only the outermost writer publishes: the records before an NMI's are its. */
static STK_HOT_INLINE void stk_ring_commit(struct stk_ring *ring)
{
	long head;

	barrier();
	if (local_read(&ring->writers) > 1) {
		local_dec(&ring->writers);
		return;
	}

	for (;;) {
		head = local_read(&ring->head);
		/* Pairs with the reader's acquire, before it copies out. */
		smp_store_release(&ring->control->head, (u32)head);
		barrier();
		local_set(&ring->writers, 0);
		barrier();
		/* An NMI after the read above still counted on us. */
		if (likely(local_read(&ring->head) == head))
			return;
		local_set(&ring->writers, 1);
		barrier();
	}
}

/*
 * Inside the guard, on the ring's CPU. A reservation that succeeds is filled
 * from *@pos on with stk_ring_copy(), and then committed.
 */
static STK_HOT_INLINE bool stk_ring_reserve(struct stk_ring *ring, u32 size,
					    u32 *pos)
{
	long head;
	u32 used;

	local_inc(&ring->writers);
	do {
		head = local_read(&ring->head);
		/* Pairs with the reader's release, after it has copied out. */
		used = head - smp_load_acquire(&ring->control->tail);
		if (used > ring->size || size > ring->size - used) {
			/* An NMI may have left its record for us to publish. */
			stk_ring_commit(ring);
			return false;
		}
	} while (local_cmpxchg(&ring->head, head, (unsigned long)head + size) !=
		 head);

	*pos = head;
	ring->recent[ring->count++ % STK_RING_RECENT] = head;
	return true;
}

static STK_HOT_INLINE void stk_ring_copy(struct stk_ring *ring, u32 *pos,
					 const void *from, u32 size)
{
	u32 offset = *pos & (ring->size - 1);
	u32 first = min(size, ring->size - offset);

	memcpy(ring->data + offset, from, first);
	if (first < size)
		memcpy(ring->data, from + first, size - first);
	*pos += size;
}

/* In the same place. Drops the oldest events until @size bytes fit, if they can, and returns their count. */
u64 stk_ring_make_room(struct stk_ring *ring, u32 size);

#endif /* STK_SINK_RING_H */
