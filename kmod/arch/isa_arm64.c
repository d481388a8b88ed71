// SPDX-License-Identifier: GPL-2.0
/* The calls in the code of arm64. */

#include "arch/code.h"

#define STK_A64_LR 30
#define STK_A64_BREAKPOINT 0xd4200080
#define STK_A64_BR_X16 0xd61f0200

/* An entry of a module's PLT, which puts an address in x16. */
static bool stk_arm64_stub(struct stk_insn *insn, const u8 *bytes)
{
	u32 first = stk_code_le32(bytes), second = stk_code_le32(bytes + 4);
	u32 third = stk_code_le32(bytes + 8);
	unsigned long target;

	if ((first & 0x9f00001f) == 0x90000010 && /* adrp, add */
	    (second & 0xffc003ff) == 0x91000210 && third == STK_A64_BR_X16) {
		u32 pages = (first >> 3 & 0x1ffffc) | (first >> 29 & 3);

		target = (insn->address & ~0xfffUL) +
			 stk_code_signed(pages, 21) * 4096 +
			 (second >> 10 & 0xfff);
		insn->size = 12;
	} else if ((first & 0xffe0001f) == 0x92800010 && /* movn, movk, movk */
		   stk_code_le32(bytes + 12) == STK_A64_BR_X16) {
		target = 0xffffULL << 48 | (u64)(third >> 5 & 0xffff) << 32 |
			 (second >> 5 & 0xffff) << 16 | (~first >> 5 & 0xffff);
		insn->size = 16;
	} else {
		return false;
	}
	return stk_insn_branch(insn, false, target);
}

static void stk_arm64_jump_if(struct stk_insn *insn, u32 words,
			      unsigned int bits)
{
	stk_insn_branch(insn, false,
			insn->address + stk_code_signed(words, bits) * 4);
	insn->goes_on = true;
}

static void stk_arm64_decode(struct stk_code *code, const u8 *bytes)
{
	u32 word = stk_code_le32(bytes), base = word >> 5 & 31;
	struct stk_insn *insn = &code->insn;

	if (word == STK_A64_BREAKPOINT) {
		insn->flow = STK_FLOW_BREAKPOINT;
	} else if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		stk_insn_branch(insn, word >> 31,
				insn->address + stk_code_signed(word, 26) * 4);
	} else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) {
		stk_arm64_jump_if(insn, word >> 5, 19); /* b.<c>, cbz */
	} else if ((word & 0x7e000000) == 0x36000000) {
		stk_arm64_jump_if(insn, word >> 5, 14); /* tbz */
	} else if ((word & 0xffdffc1f) == 0xd61f0000) { /* br, blr */
		if (word >> 21 & 1 || base != STK_A64_LR)
			stk_insn_through(insn, word >> 21 & 1, base);
		else
			insn->goes_on = false;
	} else if (word >> 16 == 0xd65f) { /* ret */
		insn->goes_on = false;
	} else if ((word & 0xbf000000) == 0x18000000) { /* ldr of a literal */
		stk_code_mark_data(code,
				   insn->address +
					   stk_code_signed(word >> 5, 19) * 4,
				   word >> 30 ? 8 : 4);
	} else if (stk_arm64_stub(insn, bytes) &&
		   !stk_code_is_target(code, insn->address)) {
		/* The PLT lies behind a module's last function, which need not use it. */
		insn->flow = STK_FLOW_NONE;
	}
}

static void stk_arm64_restore(u8 *bytes, u32 opcode)
{
	stk_code_put_le(bytes, opcode, 4);
}

const struct stk_isa stk_isa_arm64 = {
	.decode = stk_arm64_decode,
	.stub = stk_arm64_stub,
	.restore = stk_arm64_restore,
};
