/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds one goroutine. */
#ifndef STKCTL_VIEW_GOROUTINES_WALK_H
#define STKCTL_VIEW_GOROUTINES_WALK_H

#include "view/goroutines/runtime.h"
#include "runtime/go/location.h"

struct go_frame {
	const struct go_location *location;
	size_t args; /* the offset of a string in go_frames.text */
};

/* The frames of many stacks, one after another. Empty when zeroed. */
struct go_frames {
	struct buf frames; /* struct go_frame */
	struct buf text;
};

/*
 * Adds the frames of @g, innermost first: from the sample of the @thread that
 * runs it or, if that is NULL, from where it is parked. Returns false if it
 * could not reach the outermost.
 */
bool go_walk(struct go_runtime *runtime, const struct go_g *g,
	     const struct thread *thread, struct go_frames *out);

#endif /* STKCTL_VIEW_GOROUTINES_WALK_H */
