// SPDX-License-Identifier: GPL-2.0
/*
 * One CPU's ring of records. The only value read back from the mapping is the
 * tail, and a false one can do no more than lose or garble the reader's events.
 */

#include <linux/mm.h>
#include <linux/string.h>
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

bool stk_ring_filling(const struct stk_ring *ring)
{
	u32 used = local_read(&ring->head) - READ_ONCE(ring->control->tail);

	return used >= ring->size / 4;
}

bool stk_ring_reserve(struct stk_ring *ring, u32 size, u32 *pos)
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
	return true;
}

void stk_ring_copy(struct stk_ring *ring, u32 *pos, const void *from, u32 size)
{
	u32 offset = *pos & (ring->size - 1);
	u32 first = min(size, ring->size - offset);

	memcpy(ring->data + offset, from, first);
	if (first < size)
		memcpy(ring->data, from + first, size - first);
	*pos += size;
}

/* Only the outermost writer publishes: the records before an NMI's are its. */
void stk_ring_commit(struct stk_ring *ring)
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
