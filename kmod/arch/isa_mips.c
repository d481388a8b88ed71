// SPDX-License-Identifier: GPL-2.0
/*
 * The calls in the code of 32-bit MIPS, up to release 5. The instruction after a
 * jump runs too, so every one goes on.
 */

#include "arch/code.h"

#define STK_MIPS_RA 31
/* "break 515", the breakpoint of a kprobe. */
#define STK_MIPS_BREAKPOINT (515 << 6 | 0xd)

static void stk_mips_jump_register(struct stk_code *code, u32 base, bool links)
{
	const struct stk_mips_decoder *state = &code->decoder.mips32;
	struct stk_insn *insn = &code->insn;

	if (state->known >> base & 1) {
		stk_insn_branch(insn, links, state->values[base]);
	} else if (links || base != STK_MIPS_RA) {
		stk_insn_through(insn, links, base);
		/* The kernel gets a probe on any branch wrong. */
		insn->is_fragile = true;
		insn->stand_in = state->written >> base & 1 ? 0 : state->plain;
	}
}

/* Returns whether it is a branch of any kind. */
static bool stk_mips_branch(struct stk_code *code, u32 word)
{
	struct stk_insn *insn = &code->insn;
	u32 next = insn->address + 4;
	u32 near = next + stk_code_signed(word, 16) * 4;

	switch (word >> 26) {
	case 0: /* jr, jalr */
		if ((word & 0x3e) != 8)
			return false;
		stk_mips_jump_register(code, word >> 21 & 31, word >> 11 & 31);
		return true;
	case 1: /* bltz and bgez, which may link */
		return !(word >> 16 & 0xc) &&
		       stk_insn_branch(insn, word >> 20 & 1, near);
	case 2: /* j, jal */
	case 3:
		return stk_insn_branch(insn, word >> 26 & 1,
				       (next & 0xf0000000) | (word & 0x3ffffff)
								     << 2);
	case 4 ... 7:
	case 20 ... 23:
		return stk_insn_branch(insn, false, near);
	default:
		return false;
	}
}

/*
 * Returns the registers that it may write. A module makes every call through a
 * register, which lui and addiu fill.
 */
static u32 stk_mips_compute(struct stk_code *code, u32 word)
{
	u32 operation = word >> 26, from = word >> 21 & 31,
	    to = word >> 16 & 31;
	struct stk_mips_decoder *state = &code->decoder.mips32;
	u32 upper = state->values[from], known = state->known;
	u32 written = operation ? 1U << to : 0;

	if (!operation || (operation >= 28 && operation < 32))
		written |= 1U << (word >> 11 & 31);
	state->known &= ~written;
	if (operation == 15) { /* lui */
		state->values[to] = word << 16;
		state->known |= written;
	} else if (operation == 9 && upper && !(upper & 0xffff)) { /* addiu */
		state->values[to] = upper + stk_code_signed(word, 16);
		state->known |= known >> from & 1 ? written : 0;
		code->insn.flow = STK_FLOW_ADDRESS;
		code->insn.target = state->values[to];
	}
	return written;
}

static void stk_mips_classify(struct stk_code *code, u32 word)
{
	struct stk_mips_decoder *state = &code->decoder.mips32;
	bool is_delayed = state->has_branched;
	struct stk_insn *insn = &code->insn;

	if (stk_code_is_target(code, insn->address)) {
		state->known = 0;
		state->plain = 0;
	}
	if (word == STK_MIPS_BREAKPOINT)
		insn->flow = STK_FLOW_BREAKPOINT;
	state->has_branched = stk_mips_branch(code, word);
	insn->goes_on = true;
	if (state->has_branched)
		return;
	state->written |= stk_mips_compute(code, word);
	if (!is_delayed) {
		state->plain = insn->address;
		state->written = 0;
	}
}

static void stk_mips_decode(struct stk_code *code, const u8 *bytes)
{
	stk_mips_classify(code, __builtin_bswap32(stk_code_le32(bytes)));
}

static void stk_mips_restore(u8 *bytes, u32 opcode)
{
	stk_code_put_le(bytes, __builtin_bswap32(opcode), 4);
}

const struct stk_isa stk_isa_mips = {
	.decode = stk_mips_decode,
	.restore = stk_mips_restore,
	.exclusive = { 0xfc, 0xc0, 0xe0 },
};

static void stk_mipsel_decode(struct stk_code *code, const u8 *bytes)
{
	stk_mips_classify(code, stk_code_le32(bytes));
}

static void stk_mipsel_restore(u8 *bytes, u32 opcode)
{
	stk_code_put_le(bytes, opcode, 4);
}

const struct stk_isa stk_isa_mipsel = {
	.decode = stk_mipsel_decode,
	.restore = stk_mipsel_restore,
	.exclusive = { 0xfc000000, 0xc0000000, 0xe0000000 },
};
