// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64 with ORC: learns how the kernel steps over a frame.
 *
 * Looking up a frame's ORC entry costs ten times as much as following it, and
 * the format is private. So the kernel's unwinder takes one step over a made-up
 * stack, in which every word tells its own place. Where it ends up gives the rule.
 */

#include <asm/unwind.h>

#include "arch/arch.h"
#include "arch/x86_rules.h"
#include "base/kallsyms.h"
#include "compat/hijack.h"

/*
 * Byte offsets in the made-up stack. Each base has a range to itself, so that the
 * end of the frame tells which was used. A larger frame gets no rule.
 */
#define STK_FAKE_SP 0
#define STK_FAKE_BP 5120
#define STK_FAKE_INDIRECT 6144
#define STK_FAKE_REALIGNED (STK_FAKE_BP + STK_FAKE_INDIRECT)
#define STK_FAKE_SIZE STK_FAKE_REALIGNED
#define STK_FAKE_MAX_FROM_SP 4096
#define STK_FAKE_MAX_FROM_OTHER 512

u64 stk_rules[1 << STK_RULE_BITS] __aligned(2 * sizeof(u64));

/* Each word holds its own address plus STK_FAKE_INDIRECT. */
static unsigned long stk_fake_stack[STK_FAKE_SIZE / sizeof(long)];

void __init stk_arch_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(stk_fake_stack); i++)
		stk_fake_stack[i] = (unsigned long)&stk_fake_stack[i] +
				    STK_FAKE_INDIRECT;
}

/* Bits 32 to 47 of a rule, for a frame that ends @end bytes into the stack. */
static u16 stk_rule_step(unsigned long end)
{
	if (end % sizeof(long))
		return STK_RULE_SLOW;
	if (end - STK_FAKE_SP - 1 < STK_FAKE_MAX_FROM_SP)
		return end - STK_FAKE_SP;
	if (end - STK_FAKE_BP - 1 < STK_FAKE_MAX_FROM_OTHER)
		return (end - STK_FAKE_BP) | STK_RULE_FROM_BP;
	if (end - STK_FAKE_INDIRECT - 1 < STK_FAKE_MAX_FROM_OTHER)
		return (end - STK_FAKE_INDIRECT) | STK_RULE_INDIRECT;
	if (STK_FAKE_REALIGNED - end - 1 < STK_FAKE_MAX_FROM_OTHER)
		return (STK_FAKE_REALIGNED - end) | STK_RULE_REALIGNED;
	return STK_RULE_SLOW;
}

/* The upper half of a rule. */
static u32 stk_rule_derive(unsigned long address, struct task_struct *stand_in)
{
	const unsigned long fake = (unsigned long)stk_fake_stack;
	struct unwind_state state = {
		.stack_info.type = STACK_TYPE_TASK,
		.stack_info.begin = stk_fake_stack,
		.stack_info.end = stk_fake_stack + ARRAY_SIZE(stk_fake_stack),
		.stack_mask = BIT(STACK_TYPE_TASK),
		.task = stand_in,
		.ip = address,
		.sp = fake + STK_FAKE_SP,
		.bp = fake + STK_FAKE_BP,
	};
	long saved_bp = 0;
	u16 step;

	/* A guess, an interrupt's frame, or the end. */
	if (!unwind_next_frame(&state) || state.error || state.regs ||
	    state.signal ||
	    state.ip != state.sp - sizeof(long) + STK_FAKE_INDIRECT)
		return STK_RULE_SLOW;

	step = stk_rule_step(state.sp - fake);
	if ((step & STK_RULE_FLAGS) == STK_RULE_REALIGNED)
		return state.bp == fake + STK_FAKE_REALIGNED ? step :
							       STK_RULE_SLOW;
	if (state.bp != fake + STK_FAKE_BP) {
		saved_bp = state.bp - STK_FAKE_INDIRECT - state.sp;
		if (saved_bp >= 0 || saved_bp < -STK_RULE_MAX_BP_DEPTH)
			return STK_RULE_SLOW;
	}
	return (u32)saved_bp << 16 | step;
}

void stk_rule_learn(unsigned long address, struct task_struct *stand_in)
{
	u64 *place = stk_rule_home(address);
	u32 how = STK_RULE_SLOW;
	u64 rule;

	/* What a trampoline stands for is different in every stack. */
	if (stk_rule_find(address, &rule) || address != (long)(s32)address ||
	    stk_hijack_is_trampoline(address))
		return;
	if (stk_symbol_is_compiled(address - 1))
		how = stk_rule_derive(address, stand_in);

	/* Of three that want one pair, the oldest goes. */
	WRITE_ONCE(*stk_rule_neighbour(place),
		   READ_ONCE(*place) ?: READ_ONCE(*stk_rule_neighbour(place)));
	WRITE_ONCE(*place, (u64)how << 32 | (u32)address);
}

/* A rule can slip back in while text goes, but not before new text first runs. */
void stk_arch_forget_text(unsigned long start, unsigned long size)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(stk_rules); i++) {
		if ((long)(s32)READ_ONCE(stk_rules[i]) - start <= size)
			WRITE_ONCE(stk_rules[i], 0);
	}
}
