/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's ring of records, which user space maps and drains. */
#ifndef STK_SINK_RING_H
#define STK_SINK_RING_H

#include <asm/local.h>
#include <linux/mm_types.h>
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
bool stk_ring_filling(const struct stk_ring *ring);

/*
 * Inside the guard, on the ring's CPU. A reservation that succeeds is filled
 * from *@pos on with stk_ring_copy(), and then committed.
 */
bool stk_ring_reserve(struct stk_ring *ring, u32 size, u32 *pos);
void stk_ring_copy(struct stk_ring *ring, u32 *pos, const void *from, u32 size);
void stk_ring_commit(struct stk_ring *ring);

/* In the same place. Drops the oldest events until @size bytes fit, if they can, and returns their count. */
u64 stk_ring_make_room(struct stk_ring *ring, u32 size);

#endif /* STK_SINK_RING_H */
