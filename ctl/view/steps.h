/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the blocks that a call went through into its source lines. */
#ifndef STKCTL_VIEW_STEPS_H
#define STKCTL_VIEW_STEPS_H

#include "view/view.h"

/* A line, or without DWARF a block. */
struct stop {
	const struct frame *frame; /* of the block */
	const char *file; /* or NULL */
	u32 line; /* or 0 */
	u32 before; /* the index in the event of the next call to be entered */
	enum stk_note_kind
		kind; /* STK_NOTE_STEP, or what may have been missed after one */
};

/* Appends the struct stop of @node, in order. */
void steps_list(struct view *view, const struct event *event,
		const struct node *node, struct buf *stops);

/* In JSON an object. */
void steps_print(struct printer *out, const struct node *node,
		 const struct stop *stop);

#endif /* STKCTL_VIEW_STEPS_H */
