// SPDX-License-Identifier: GPL-2.0
/*
 * Sweeps over a function's instructions, from its start to its end.
 *
 * A sweep also reaches the code that only a jump label or an exception leads to.
 * But on 32-bit ARM, constants and the tables of switches lie between the
 * instructions, and a breakpoint there would corrupt them. So the sweep steps over
 * what the code loads, and is sure only of what can be reached from the entry, and
 * of a block that no load names and that jumps to the start of such an instruction.
 */

#include <linux/string.h>

#include "arch/code.h"

#define STK_BYTE_DATA 1
#define STK_BYTE_TARGET 2
#define STK_BYTE_SURE 4 /* an instruction begins here */

/* Each finds at least one more block that only a jump backwards leads to. */
#define STK_MAX_SWEEPS 64

static void stk_code_mark(struct stk_code *code, unsigned long address, u8 mark)
{
	u8 *marks;

	if (!stk_code_has(code, address))
		return;
	marks = &code->marks[address - code->start];
	code->has_new_marks |= !(*marks & mark) && address < code->insn.address;
	*marks |= mark;
}

void stk_code_mark_data(struct stk_code *code, unsigned long address, u32 size)
{
	while (size--)
		stk_code_mark(code, address + size, STK_BYTE_DATA);
}

void stk_code_mark_target(struct stk_code *code, unsigned long address)
{
	if (code->insn.is_sure)
		stk_code_mark(code, address, STK_BYTE_TARGET);
}

bool stk_code_is_target(const struct stk_code *code, unsigned long address)
{
	return stk_code_has(code, address) &&
	       code->marks[address - code->start] & STK_BYTE_TARGET;
}

void stk_code_rewind(struct stk_code *code)
{
	memset(&code->decoder, 0, sizeof(code->decoder));
	code->insn = (struct stk_insn){ .address = code->start,
					.goes_on = true,
					.is_sure = true };
}

/* Whether this byte is the one and not the other of data and the target of a jump. */
static bool stk_code_is_only(const struct stk_code *code, u32 at, u8 mark)
{
	return (code->marks[at] & ~STK_BYTE_SURE) == mark;
}

static void stk_code_follow(struct stk_code *code)
{
	const struct stk_insn *insn = &code->insn;

	if (insn->is_sure)
		stk_code_mark(code, insn->address, STK_BYTE_SURE);
	if (insn->flow != STK_FLOW_JUMP || !stk_code_has(code, insn->target))
		return;
	if (insn->is_sure)
		stk_code_mark(code, insn->target, STK_BYTE_TARGET);
	else if (code->marks[insn->target - code->start] & STK_BYTE_SURE)
		stk_code_mark(code, code->block, STK_BYTE_TARGET);
}

bool stk_code_next(struct stk_code *code)
{
	struct stk_insn *insn = &code->insn;
	bool follows = insn->goes_on, was_sure = insn->is_sure;
	u32 at = insn->address - code->start + insn->size;

	if (insn->flow == STK_FLOW_INVALID)
		return false;
	/* Data that looked like half of an instruction must not hide a real one. */
	if (!insn->is_sure && insn->size == 4 && at - 2 < code->size &&
	    code->marks[at - 2])
		at -= 2;
	for (; at < code->size && stk_code_is_only(code, at, STK_BYTE_DATA);
	     at++)
		follows = false;
	if (at >= code->size)
		return false;
	if (!follows)
		code->block = code->start + at;

	*insn = (struct stk_insn){
		.address = code->start + at,
		.size = 4,
		.goes_on = true,
		.is_sure = (follows && was_sure) || !code->isa->has_data ||
			   stk_code_is_only(code, at, STK_BYTE_TARGET),
	};
	code->isa->decode(code, code->bytes + at);
	insn->is_fragile |= code->size - at <= code->fragile_tail;
	stk_code_follow(code);
	return true;
}

void stk_code_map(struct stk_code *code)
{
	int sweeps = STK_MAX_SWEEPS;

	memset(code->marks, 0, code->size);
	do {
		code->has_new_marks = false;
		stk_code_rewind(code);
		while (stk_code_next(code))
			;
	} while (code->has_new_marks && code->isa->has_data && --sweeps);
}
