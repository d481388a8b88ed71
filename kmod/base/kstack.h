/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel stack while it is being written. Any context. */
#ifndef STK_BASE_KSTACK_H
#define STK_BASE_KSTACK_H

#include <linux/compiler.h>
#include <stk/record.h>

#define STK_KSTACK_MAX \
	(sizeof(struct stk_kstack) + STK_MAX_FRAMES * sizeof(u64))

struct stk_frames {
	u64 *next;
	u64 *end;
	u16 flags;
	bool plain; /* see STK_COLLECT_PLAIN_UNWIND */
};

/* @part has room for STK_KSTACK_MAX bytes. */
static __always_inline void stk_frames_begin(struct stk_frames *frames,
					     struct stk_kstack *part)
{
	frames->next = part->frames;
	frames->end = part->frames + STK_MAX_FRAMES;
	frames->flags = 0;
	frames->plain = false;
}

/* Returns the end of the part. */
static __always_inline void *stk_frames_end(const struct stk_frames *frames,
					    struct stk_kstack *part)
{
	part->header = (struct stk_header){
		.type = STK_PART_KSTACK,
		.flags = frames->flags,
		.size = (void *)frames->next - (void *)part,
	};
	return frames->next;
}

static __always_inline void stk_frames_cut(struct stk_frames *frames)
{
	frames->flags |= STK_KSTACK_CUT;
}

/* Drops the frames before the return address @first. False, and drops none, if that is not there. */
static inline bool stk_frames_start_at(struct stk_frames *frames,
				       struct stk_kstack *part,
				       unsigned long first)
{
	u64 *from = part->frames, *to = part->frames;

	while (from < frames->next && *from != (first & ~STK_THUMB_BIT))
		from++;
	if (!first || from == frames->next)
		return false;
	while (from < frames->next)
		*to++ = *from++;
	frames->next = to;
	return true;
}

/* @exact: an instruction, not a return address. False if there is no room. */
static __always_inline bool stk_frames_add(struct stk_frames *frames,
					   unsigned long address, bool exact)
{
	if (unlikely(frames->next + exact >= frames->end)) {
		stk_frames_cut(frames);
		return false;
	}
	if (exact)
		*frames->next++ = STK_MARK_EXACT;
	*frames->next++ = address;
	return true;
}

/* Stands for a caller that is there, but can't be found. */
static inline void stk_frames_add_unknown(struct stk_frames *frames)
{
	stk_frames_add(frames, 0, true);
}

#endif /* STK_BASE_KSTACK_H */
