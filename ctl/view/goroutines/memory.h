/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of one goroutine's stack: live, or as a thread's sample kept it. */
#ifndef STKCTL_VIEW_GOROUTINES_MEMORY_H
#define STKCTL_VIEW_GOROUTINES_MEMORY_H

#include "view/goroutines/runtime.h"

/* Set the first four fields, and zero @size. */
struct go_memory {
	struct go_runtime *runtime;
	u64 low, high;
	const struct thread *thread; /* NULL to read the process */
	u64 start;
	size_t size;
	u8 window[32 << 10];
};

/* Reads a number of up to 8 bytes. False if it is not there to be read. */
bool go_memory_read(struct go_memory *memory, u64 address, size_t size,
		    u64 *value);

#endif /* STKCTL_VIEW_GOROUTINES_MEMORY_H */
