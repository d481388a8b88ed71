// SPDX-License-Identifier: GPL-2.0
/*
 * One CPU's ring of records. What is read back from the mapping is the tail, and in a black
 * box the sizes. False ones can do no more than lose or garble the reader's events.
 */

#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "sink/ring.h"

int stk_ring_init(struct stk_ring *ring, u32 size)
{
	ring->control = vmalloc_user(PAGE_SIZE + size);
	if (!ring->control)
		return -ENOMEM;
	ring->data = (void *)ring->control + PAGE_SIZE;
	ring->size = size;
	return 0;
}

void stk_ring_destroy(struct stk_ring *ring)
{
	vfree(ring->control);
}

int stk_ring_map(struct stk_ring *ring, struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_SHARED) ||
	    vma->vm_end - vma->vm_start != PAGE_SIZE + ring->size)
		return -EINVAL;
	return remap_vmalloc_range(vma, ring->control, 0);
}

/* An aligned word never wraps round the end. */
static const void *stk_ring_word(const struct stk_ring *ring, u32 pos)
{
	return ring->data + (pos & (ring->size - STK_ALIGN));
}

u64 stk_ring_make_room(struct stk_ring *ring, u32 size)
{
	/* Twice as many as can be in the way, since an NMI may take the room. */
	u32 left = 2 * (size / sizeof(struct stk_event) + 1);
	u64 dropped = 0;

	while (size <= ring->size && left--) {
		u32 tail = READ_ONCE(ring->control->tail);
		u32 whole = READ_ONCE(ring->control->head) - tail;
		u32 own = READ_ONCE(
			((const struct stk_header *)stk_ring_word(ring, tail))
				->size);
		u64 count = *(const u64 *)stk_ring_word(
			ring, tail + offsetof(struct stk_event, count));

		if ((u32)local_read(&ring->head) - tail <= ring->size - size ||
		    !own || own > whole)
			break;
		/* An NMI may have dropped this one, and written over it. */
		if (cmpxchg_local(&ring->control->tail, tail, tail + own) ==
		    tail)
			dropped += count;
	}
	return dropped;
}
