// SPDX-License-Identifier: GPL-2.0
/* An allocator inside the program, whose functions call one another and never reuse. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noipa))
#define GRAIN 256

static char arena[8 << 20] __attribute__((aligned(GRAIN)));
static size_t used;

/* A block's size lies before it. */
FRAME void *malloc(size_t size)
{
	size_t at;

	if (size > sizeof(arena))
		return NULL;
	at = __atomic_fetch_add(&used, (size / GRAIN + 2) * GRAIN,
				__ATOMIC_RELAXED);
	if (at + GRAIN + size > sizeof(arena))
		return NULL;
	memcpy(arena + at, &size, sizeof(size));
	return arena + at + GRAIN;
}

FRAME void free(void *block)
{
	asm volatile("nop");
}

FRAME void *calloc(size_t count, size_t size)
{
	return malloc(count * size);
}

FRAME void *realloc(void *block, size_t size)
{
	void *moved = size ? malloc(size) : NULL;
	size_t old;

	if (moved && block) {
		memcpy(&old, (char *)block - GRAIN, sizeof(old));
		memcpy(moved, block, old < size ? old : size);
	}
	if (moved || !size)
		free(block);
	return moved;
}

FRAME void *aligned_alloc(size_t alignment, size_t size)
{
	return malloc(size);
}

FRAME int posix_memalign(void **block, size_t alignment, size_t size)
{
	*block = aligned_alloc(alignment, size);
	return *block ? 0 : ENOMEM;
}
