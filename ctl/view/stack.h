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

enum stack_flags {
	STACK_CUT = STK_KSTACK_CUT,
	STACK_IN_USER = STK_KSTACK_IN_USER,
	STACK_USER = 1 << 2,
	STACK_LOCKED = 1 << 3,
	STACK_PAGED_OUT = 1 << 4,
	STACK_RAW = 1 << 5, /* this build has no unwinder */
	STACK_DENIED = 1 << 6,
	STACK_UNMAPPED = 1 << 7,
};

/* Two stacks are the same if their bytes are, so one can be a map's key. */
struct stack {
	u32 flags; /* enum stack_flags */
	u32 nr_frames;
	const struct frame *frames[]; /* innermost first */
};

/*
 * Appends @event's stack to @buf, and returns it. In a merge, frames lose what
 * @details does not show, so that they compare by what is printed.
 */
const struct stack *stack_load(struct view *view, const struct event *event,
			       unsigned int details, struct buf *buf);

/* The same for its user stack, which is empty if it has none. */
const struct stack *stack_load_user(struct view *view,
				    const struct event *event,
				    unsigned int details, struct buf *buf);

/* Makes those two the view's key, and returns the first. */
const struct stack *stack_load_both(struct view *view,
				    const struct event *event,
				    unsigned int details);

/* The one that was appended next. */
static inline const struct stack *stack_after(const struct stack *stack)
{
	return (const void *)&stack->frames[stack->nr_frames];
}

static inline bool stack_is_empty(const struct stack *stack)
{
	return !stack->nr_frames && !(stack->flags & ~STACK_USER);
}

/* The index of the function that has the code of frame @i, which must exist. */
static inline u32 stack_skip_inlined(const struct stack *stack, u32 i)
{
	while (i + 1 < stack->nr_frames &&
	       stack->frames[i]->flags & FRAME_INLINED)
		i++;
	return i;
}

/* A number of @bytes; in text in hexadecimal, after @before. */
void print_distance(struct printer *out, const char *key, const char *before,
		    u32 bytes);

/* " at file:line", if that is known. */
void print_source(struct printer *out, const struct frame *frame);

/* "file:line", in text without the directory. */
void print_line(struct printer *out, const char *file, u32 line);

/* What stands for the outer frames if they are not there, or NULL. */
const char *stack_note(const struct stack *stack);

void print_function(struct printer *out, const struct function *function,
		    unsigned int details);

/* "comm [pid/tid]", without a @tid that is 0. */
void print_process(struct printer *out, const char *comm, u32 pid, u32 tid);

/* In JSON an object under @key. */
void print_frame(struct printer *out, const char *key,
		 const struct frame *frame, unsigned int details);

/* The same for the first frame of @stack that is not inlined, or what stands for it. */
void print_innermost(struct printer *out, const char *key,
		     const struct stack *stack, unsigned int details);

/* In text a line for each frame, after @prefix. */
void print_stack(struct printer *out, const struct stack *stack,
		 const char *prefix, unsigned int details);

#endif /* STKCTL_VIEW_STACK_H */
