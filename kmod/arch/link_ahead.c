// SPDX-License-Identifier: GPL-2.0
/*
 * MIPS and RISC-V: where a frame is, at any instruction.
 *
 * An interrupt can come in a leaf, a prologue or an epilogue. But a function's frame is whole at
 * each of its calls, and gone when it returns. So this runs the code ahead on paper, for the three
 * registers that matter, until it does one or the other. Compiled code keeps the stack right on
 * every path, so any path will do.
 */

#include "arch/link.h"
#include "base/kallsyms.h"

#define STK_AHEAD_STEPS 1024
/* The taps of a shift register whose bits choose the branches, so that no loop holds us. */
#define STK_AHEAD_TAPS 0xb400

/* Only a prologue's store counts. A later one spills something else. */
static void stk_ahead_store(struct stk_store *store, unsigned long sp,
			    long offset, unsigned long value)
{
	if (sp && store->address < sp)
		*store = (struct stk_store){ sp + offset, value };
}

static unsigned long stk_ahead_load(struct stk_walker *walker, long offset)
{
	unsigned long value;

	return walker->at.sp && stk_link_load(walker, walker->at.sp + offset,
					      &value) ?
		       value :
		       0;
}

static void stk_ahead_apply(struct stk_walker *walker,
			    const struct stk_link_insn *insn)
{
	struct stk_place *at = &walker->at;

	switch (insn->effect) {
	case STK_LINK_NONE:
		break;
	case STK_LINK_SP_FROM_SP:
		at->sp = at->sp ? at->sp + insn->offset : 0;
		/* A tail call's frame takes the place of this one. */
		if (walker->stored_ra.address < at->sp)
			walker->stored_ra.address = 0;
		if (walker->stored_fp.address < at->sp)
			walker->stored_fp.address = 0;
		break;
	case STK_LINK_SP_FROM_FP:
		at->sp = at->fp ? at->fp + insn->offset : 0;
		break;
	case STK_LINK_FP_FROM_SP:
		at->fp = at->sp ? at->sp + insn->offset : 0;
		break;
	case STK_LINK_LOSE_SP:
		at->sp = 0;
		break;
	case STK_LINK_STORE_RA:
		stk_ahead_store(&walker->stored_ra, at->sp, insn->offset,
				at->ra);
		break;
	case STK_LINK_STORE_FP:
		stk_ahead_store(&walker->stored_fp, at->sp, insn->offset,
				at->fp);
		break;
	case STK_LINK_LOAD_RA:
		at->ra = stk_ahead_load(walker, insn->offset);
		break;
	case STK_LINK_LOAD_FP:
		at->fp = stk_ahead_load(walker, insn->offset);
		break;
	}
}

static noinline bool stk_ahead_starts_function(unsigned long address)
{
	struct stk_name name = {};

	return stk_symbol_lookup(&name, address) &&
	       (name.start == address ||
		name.start + stk_arch_site_size(name.start) == address);
}

static bool stk_ahead_toss(u16 *bits)
{
	bool heads = *bits & 1;

	*bits = *bits >> 1 ^ (heads ? STK_AHEAD_TAPS : 0);
	return heads;
}

enum stk_link_flow stk_link_look_ahead(struct stk_walker *walker)
{
	const struct stk_place start = walker->at;
	u16 bits = STK_AHEAD_TAPS | 0xaa;
	bool has_chosen = false;
	int steps;

	for (steps = 0; steps < STK_AHEAD_STEPS; steps++) {
		struct stk_link_insn insn = {};
		bool taken;

		stk_link_decode(walker, walker->at.pc, &insn);
		if (insn.flow == STK_LINK_BREAKPOINT &&
		    stk_ahead_starts_function(walker->at.pc))
			return STK_LINK_LEAVE;
		if (insn.flow >= STK_LINK_BREAKPOINT) {
			if (!has_chosen)
				break;
			walker->at = start;
			walker->stored_ra.address = 0;
			walker->stored_fp.address = 0;
			/* The look at the symbols has cost as much. */
			if (insn.flow == STK_LINK_BREAKPOINT)
				steps += STK_AHEAD_STEPS / 16;
			continue;
		}

		has_chosen |= insn.flow == STK_LINK_BRANCH;
		taken = insn.flow == STK_LINK_JUMP ||
			(insn.flow == STK_LINK_BRANCH && stk_ahead_toss(&bits));
		if (taken || !insn.effect_if_taken)
			stk_ahead_apply(walker, &insn);
		walker->at.pc = taken ? insn.target : insn.next;
		if (insn.flow == STK_LINK_CALL || insn.flow == STK_LINK_LEAVE)
			return insn.flow;
	}
	walker->at = start;
	return STK_LINK_DEAD_END;
}
