// SPDX-License-Identifier: GPL-2.0
/*
 * Before Linux 3.15, the unwinder of 32-bit ARM misreads the table of a function that has pushed
 * r4 and the registers after it, but not lr. It pops lr all the same, and so goes on from a word
 * of the caller's frame. Such a function makes no calls, so it can only be the one that was
 * interrupted or probed. The tables are not exported, so its code has to tell.
 */

#include <asm/opcodes.h>

#include "compat/arm_frames.h"

#ifdef STK_ARM_MAY_POP_LR

#define STK_MAX_LEAF_SIZE 4096
#define STK_R4 BIT(4)
#define STK_LR BIT(14)

/* Never run: the unwinder is only asked about it. */
#define STK_ARM_LEAF           \
	".pushsection .text\n" \
	".align 2\n"           \
	"stk_arm_leaf:\n"      \
	".fnstart\n"           \
	".save {r4}\n"         \
	"nop\n"                \
	"nop\n"                \
	"nop\n"                \
	"nop\n"                \
	".fnend\n"             \
	".popsection"
asm(STK_ARM_LEAF);

static int stk_arm_stop_at_caller(struct stackframe *frame, void *start)
{
	return frame->sp != (unsigned long)start;
}

/* Stable kernels and vendors have the fix or not, so this tries. */
static bool stk_arm_pops_lr(void)
{
	static int popped;
	unsigned long words[2] = { 0, 1 };
	struct stackframe frame = { .sp = (unsigned long)words,
				    .lr = 1,
				    .pc = (unsigned long)stk_arm_leaf + 4 };

	if (!READ_ONCE(popped)) {
		walk_stackframe(&frame, stk_arm_stop_at_caller, words);
		WRITE_ONCE(popped, frame.sp - (unsigned long)words);
	}
	return READ_ONCE(popped) == sizeof(words);
}

/* The registers that the instruction at @address pushes, as bits; or 0. */
static u32 stk_arm_pushed(unsigned long address)
{
	union {
		u32 word;
		u16 halves[2];
	} code;
	u32 insn;

	if (copy_from_kernel_nofault(&code, (void *)address, sizeof(code)))
		return 0;
	if (IS_ENABLED(CONFIG_THUMB2_KERNEL)) {
		insn = __mem_to_opcode_thumb16(code.halves[0]);
		if ((insn & 0xfe00) == 0xb400)
			return (insn & 0xff) | (insn & 0x100 ? STK_LR : 0);
		insn = insn << 16 | __mem_to_opcode_thumb16(code.halves[1]);
		if ((insn & 0xffff0fff) == 0xf84d0d04)
			return BIT(insn >> 12 & 0xf);
	} else {
		insn = __mem_to_opcode_arm(code.word);
		if ((insn & 0xffff0fff) == 0xe52d0004)
			return BIT(insn >> 12 & 0xf);
	}
	return insn >> 16 == 0xe92d ? insn & 0xffff : 0;
}

void stk_arm_mend_step(struct stackframe *to, const struct stackframe *from)
{
	const unsigned int size = IS_ENABLED(CONFIG_THUMB2_KERNEL) ? 2 : 4;
	unsigned long pc = from->pc & ~1UL, back;
	u32 pushed = 0;

	/* With these, no lr has been popped, or the function is an exception's entry. */
	if (to->lr == from->lr || to->pc != to->lr || !stk_arm_pops_lr())
		return;
	for (back = size; back <= STK_MAX_LEAF_SIZE && !pushed; back += size)
		pushed = stk_arm_pushed(pc - back) & ~(STK_R4 - 1);
	/* Only a run of registers from r4 has the short form that is misread. */
	if (!pushed || pushed >= BIT(12) || !is_power_of_2(pushed + STK_R4))
		return;
	to->sp -= sizeof(long);
	to->lr = from->lr;
	to->pc = from->lr;
}

#endif
