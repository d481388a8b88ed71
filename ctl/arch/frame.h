/* SPDX-License-Identifier: GPL-2.0 */
/* What the instructions of a function do to its stack frame. */
#ifndef STKCTL_ARCH_FRAME_H
#define STKCTL_ARCH_FRAME_H

#include "arch/insn.h"

/* Offsets count from the CFA. A slot is 0 while the value is in its register. */
struct frame_state {
	u64 pc;
	s64 sp, fp, fp_slot, link_slot;
	bool has_sp, has_fp;
};

/* The rest is for the file of each architecture. */
static inline void frame_set_fp(struct frame_state *frame, s64 from_sp)
{
	frame->fp = frame->sp + from_sp;
	frame->has_fp = frame->has_sp && frame->fp_slot &&
			frame->fp == frame->fp_slot;
}

static inline void frame_set_sp(struct frame_state *frame, s64 from_fp)
{
	frame->sp = frame->fp + from_fp;
	frame->has_sp = frame->has_fp;
}

static inline void frame_save(const struct frame_state *frame, s64 *slot,
			      s64 from_sp)
{
	if (!*slot && frame->has_sp)
		*slot = frame->sp + from_sp;
}

static inline void frame_restore(const struct frame_state *frame, s64 *slot,
				 s64 from_sp)
{
	if (frame->has_sp && *slot == frame->sp + from_sp)
		*slot = 0;
}

#endif /* STKCTL_ARCH_FRAME_H */
