/* SPDX-License-Identifier: GPL-2.0 */
/* An event's stack as named frames, and how to print them. */
#ifndef STKCTL_VIEW_STACK_H
#define STKCTL_VIEW_STACK_H

#include "view/view.h"

enum frame_detail {
	SHOW_ADDRESS = 1 << 0,
	SHOW_OFFSET = 1 << 1,
	SHOW_SIZE = 1 << 2,
	SHOW_MODULE = 1 << 3, /* JSON always does */
};

/* Two stacks are the same if their bytes are, so one can be a map's key. */
struct stack {
	u32 flags; /* STK_KSTACK_* */
	u32 nr_frames;
	const struct frame *frames[]; /* innermost first */
};

/*
 * Appends @event's stack to @buf, and returns it. In a merge, frames lose what
 * @details does not show, so that they compare by what is printed.
 */
const struct stack *stack_load(struct view *view, const struct event *event,
			       unsigned int details, struct buf *buf);

/* What stands for the outer frames if they are not there, or NULL. */
const char *stack_note(const struct stack *stack);

void print_function(struct printer *out, const struct function *function,
		    unsigned int details);

/* In JSON an object under @key. */
void print_frame(struct printer *out, const char *key,
		 const struct frame *frame, unsigned int details);

/* In text a line for each frame, after @prefix. */
void print_stack(struct printer *out, const struct stack *stack,
		 const char *prefix, unsigned int details);

#endif /* STKCTL_VIEW_STACK_H */
