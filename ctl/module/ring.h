/* SPDX-License-Identifier: GPL-2.0 */
/* The reader's side of one CPU's ring. */
#ifndef STKCTL_MODULE_RING_H
#define STKCTL_MODULE_RING_H

#include <stk/record.h>

#include "util/buf.h"

struct ring {
	struct stk_ring_control *control;
	const char *data;
	u32 size; /* a power of two */
};

int ring_map(struct ring *ring, int capture_fd, unsigned int cpu, u32 size);
void ring_unmap(struct ring *ring);

/* Moves all that the ring holds to the end of @records. */
int ring_read(struct ring *ring, struct buf *records);

#endif /* STKCTL_MODULE_RING_H */
