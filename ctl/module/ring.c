// SPDX-License-Identifier: GPL-2.0
/* Maps a ring and copies records out of it. */
#include <sys/mman.h>
#include <unistd.h>

#include "module/netlink.h"
#include "module/ring.h"
#include "util/error.h"

int ring_map(struct ring *ring, int capture_fd, unsigned int cpu, u32 size)
{
	size_t page = getpagesize();
	void *memory;

	if (!size || size & (size - 1))
		return reply_malformed();
	memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED,
		      capture_fd, (off_t)cpu * page);
	if (memory == MAP_FAILED)
		return fail(
			"cannot map the ring of CPU %u: %m; use a smaller --buffer",
			cpu);
	/* A child that hangs in a file system must not keep the capture alive. */
	madvise(memory, page + size, MADV_DONTFORK);
	ring->control = memory;
	ring->data = (const char *)memory + page;
	ring->size = size;
	return 0;
}

void ring_unmap(struct ring *ring)
{
	munmap(ring->control, (size_t)getpagesize() + ring->size);
}

int ring_read(struct ring *ring, struct buf *records)
{
	/* The records up to the head are whole once we see it. */
	u32 head = __atomic_load_n(&ring->control->head, __ATOMIC_ACQUIRE);
	u32 size = head - ring->control->tail;
	u32 start = ring->control->tail & (ring->size - 1);
	u32 before_wrap = min_u64(size, ring->size - start);

	if (!size)
		return 0;
	if (size > ring->size || size % STK_ALIGN)
		return reply_malformed();
	buf_add(records, ring->data + start, before_wrap);
	buf_add(records, ring->data, size - before_wrap);
	/* The module may overwrite them as soon as it sees this. */
	__atomic_store_n(&ring->control->tail, head, __ATOMIC_RELEASE);
	return 0;
}
