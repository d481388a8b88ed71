/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64 with ORC: a cache of how the kernel steps over each frame. */
#ifndef STK_ARCH_X86_RULES_H
#define STK_ARCH_X86_RULES_H

#include <linux/hash.h>
#include <linux/sched/task_stack.h>

#include "base/kstack.h"

#define STK_RULE_BITS 15

/*
 * A rule is one word, so that it is never seen half written:
 *
 *   bits 0-31	the return address, which lies in the top 2 GiB
 *   bits 32-47	how far the frame's end is from its base, plus these flags
 *   bits 48-63	how far from that end the caller's bp is saved; 0 if it is not
 */
#define STK_RULE_FROM_BP 1 /* the base is bp, not sp */
#define STK_RULE_INDIRECT 2 /* the base is the word at sp: a change of stack */
#define STK_RULE_SLOW \
	4 /* a real return address, which only the kernel can step */
/*
 * A frame that realigned the stack: its end is stored this far below bp, and the
 * caller's bp is at bp.
 */
#define STK_RULE_REALIGNED (STK_RULE_FROM_BP | STK_RULE_INDIRECT)
#define STK_RULE_FLAGS 7

/* No rule reads bp from further below the end of a frame than this. */
#define STK_RULE_MAX_BP_DEPTH 128

extern u64 stk_rules[1 << STK_RULE_BITS];

/* A place on one of a task's stacks. */
struct stk_cursor {
	unsigned long slot; /* holds the next return address */
	unsigned long bp;
	unsigned long end; /* of the stack that @slot is on */
};

/* Any context. @stand_in is a task that is not running. */
void stk_rule_learn(unsigned long address, struct task_struct *stand_in);

static __always_inline u64 *stk_rule_home(unsigned long address)
{
	return &stk_rules[hash_32(address, STK_RULE_BITS)];
}

/* A rule is at home or next door. */
static __always_inline u64 *stk_rule_neighbour(u64 *home)
{
	return (u64 *)((unsigned long)home ^ sizeof(*home));
}

static __always_inline bool stk_rule_find(unsigned long address, u64 *rule)
{
	u64 *home = stk_rule_home(address);

	*rule = READ_ONCE(*home);
	if (likely((long)(s32)*rule == address))
		return true;
	*rule = READ_ONCE(*stk_rule_neighbour(home));
	return (long)(s32)*rule == address;
}

static __always_inline bool stk_rule_realigned(u16 step, unsigned long *sp,
					       unsigned long *bp,
					       unsigned long end)
{
	unsigned long place = *bp - (step & ~STK_RULE_FLAGS), frame_end;

	if (*bp > end - sizeof(long) || place > *bp || place < *sp)
		return false;
	frame_end = READ_ONCE_NOCHECK(*(long *)place);
	if (frame_end <= *bp || frame_end > end)
		return false;
	*sp = frame_end;
	*bp = READ_ONCE_NOCHECK(*(long *)*bp);
	return true;
}

/*
 * Adds frames for as long as there are rules. Returns true at the task's first
 * frame. Otherwise the address at @cursor is the kernel's unwinder's to deal with.
 *
 * Unless @sp and @next are hidden from it, GCC keeps second copies of them in each step.
 */
static __always_inline bool stk_rules_walk(struct stk_frames *frames,
					   struct stk_cursor *cursor,
					   struct task_struct *task)
{
	const unsigned long top = (unsigned long)task_pt_regs(task);
	unsigned long sp = cursor->slot + sizeof(long), bp = cursor->bp;
	unsigned long end = cursor->end;
	u64 *next = frames->next, *const full = frames->end;
	bool whole = false;

	while (likely(next < full)) {
		unsigned long address = READ_ONCE_NOCHECK(((long *)sp)[-1]);
		unsigned long frame_end;
		long saved_bp;
		unsigned long step;
		u64 rule;

		if (unlikely(!stk_rule_find(address, &rule)))
			break;
		step = (u16)(rule >> 32);
		frame_end = sp + step;

		if (unlikely(step & STK_RULE_FLAGS)) {
			if (step & STK_RULE_SLOW) {
				whole = sp == top;
				if (whole)
					*next++ = address;
				break;
			}
			if (!(~step & STK_RULE_REALIGNED)) {
				if (!stk_rule_realigned(step, &sp, &bp, end))
					break;
				*next++ = address;
				continue;
			}
			if (step & STK_RULE_FROM_BP)
				frame_end = bp;
			else if (sp < end)
				frame_end = READ_ONCE_NOCHECK(*(long *)sp);
			else
				break;
			frame_end += step & ~STK_RULE_FLAGS;

			if (frame_end <= sp || frame_end > end) {
				/* Only the way back to the task's stack is taken here. */
				if (end == top ||
				    top - frame_end > THREAD_SIZE / 4 * 3)
					break;
				end = top;
			}
		} else if (unlikely(frame_end > end)) {
			break;
		}

		*next = address;
		OPTIMIZER_HIDE_VAR(next);
		next++;
		sp = frame_end;
		saved_bp = (s64)rule >> 48;
		if (saved_bp)
			bp = READ_ONCE_NOCHECK(*(long *)(sp + saved_bp));
	}

	OPTIMIZER_HIDE_VAR(sp);
	frames->next = next;
	cursor->slot = sp - sizeof(long);
	cursor->bp = bp;
	return whole;
}

#endif /* STK_ARCH_X86_RULES_H */
