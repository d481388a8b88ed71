/* SPDX-License-Identifier: GPL-2.0 */
/* Every goroutine of a live process, each at a moment of its own. */
#ifndef STKCTL_VIEW_GOROUTINES_DUMP_H
#define STKCTL_VIEW_GOROUTINES_DUMP_H

#include "view/goroutines/walk.h"

enum go_stack {
	GO_STACK_WHOLE,
	GO_STACK_CUT,
	GO_STACK_RUNNING, /* none: no thread was caught on it */
	GO_STACK_MOVING, /* none: it changed whenever it was read */
};

struct goroutine {
	u64 address;
	struct go_g g;
	enum go_stack stack;
	size_t first_frame, nr_frames;
};

/* Empty when zeroed. Its frames point into the runtime's program. */
struct go_dump {
	struct buf goroutines; /* struct goroutine; some may have ended */
	struct go_frames stacks;
	u64 time; /* CLOCK_MONOTONIC, which is Go's clock */
	size_t nr_unreadable; /* goroutines of which nothing is known */
};

int go_dump_take(struct go_dump *dump, struct go_runtime *runtime);
void go_dump_free(struct go_dump *dump);

bool goroutine_is_alive(const struct goroutine *goroutine);

static inline const struct go_frame *go_dump_frame(const struct go_dump *dump,
						   size_t index)
{
	return (const struct go_frame *)dump->stacks.frames.data + index;
}

#endif /* STKCTL_VIEW_GOROUTINES_DUMP_H */
