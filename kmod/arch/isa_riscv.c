// SPDX-License-Identifier: GPL-2.0
/* The calls in the code of 64-bit RISC-V. */

#include "arch/code.h"

#define STK_RISCV_RA 1

#define STK_RISCV_AUIPC 0x17
#define STK_RISCV_BRANCH 0x63
#define STK_RISCV_JALR 0x67
#define STK_RISCV_JAL 0x6f
#define STK_RISCV_LD 0x3003
#define STK_RISCV_EBREAK 0x00100073
#define STK_RISCV_C_EBREAK 0x9002

#define STK_RISCV_TO(word) ((word) >> 7 & 31)
#define STK_RISCV_FROM(word) ((word) >> 15 & 31)

static unsigned int stk_riscv_size(u32 word)
{
	return (word & 3) == 3 ? 4 : 2;
}

/* Whether @next, of the type @operation, completes the "auipc" in @word. */
static bool stk_riscv_is_pair(u32 word, u32 next, u32 operation)
{
	return (word & 0x7f) == STK_RISCV_AUIPC &&
	       (next & 0x707f) == operation &&
	       STK_RISCV_FROM(next) == STK_RISCV_TO(word);
}

static long stk_riscv_pair_offset(u32 word, u32 next)
{
	return (long)(s32)(word & 0xfffff000) + stk_code_signed(next >> 20, 12);
}

static void stk_riscv_through(struct stk_insn *insn, bool is_call, u32 base,
			      long offset)
{
	insn->goes_on = false;
	if (!is_call && base == STK_RISCV_RA)
		return;
	stk_insn_through(insn, is_call, base);
	insn->pointer.offset = offset;
}

static void stk_riscv_branch(struct stk_insn *insn, bool is_call, u32 offset,
			     unsigned int bits)
{
	stk_insn_branch(insn, is_call,
			insn->address + stk_code_signed(offset, bits));
}

static void stk_riscv_compressed(struct stk_insn *insn, u32 half)
{
	if (half == STK_RISCV_C_EBREAK) {
		insn->flow = STK_FLOW_BREAKPOINT;
	} else if ((half & 0xe07f) == 0x8002 && STK_RISCV_TO(half)) {
		stk_riscv_through(insn, half & 0x1000, STK_RISCV_TO(half), 0);
	} else if ((half & 0xe003) == 0xa001) { /* c.j */
		stk_riscv_branch(insn, false,
				 (half >> 1 & 0xb40) | (half >> 7 & 0x10) |
					 (half << 2 & 0x400) |
					 (half << 1 & 0x80) |
					 (half >> 2 & 0xe) | (half << 3 & 0x20),
				 12);
	} else if ((half & 0xc003) == 0xc001) { /* c.beqz, c.bnez */
		stk_riscv_branch(insn, false,
				 (half >> 4 & 0x100) | (half >> 7 & 0x18) |
					 (half << 1 & 0xc0) | (half >> 2 & 6) |
					 (half << 3 & 0x20),
				 9);
		insn->goes_on = true;
	}
}

static void stk_riscv_decode(struct stk_code *code, const u8 *bytes)
{
	u32 word = stk_code_le32(bytes), next = stk_code_le32(bytes + 4);
	struct stk_insn *insn = &code->insn;

	insn->size = stk_riscv_size(word);
	if (insn->size == 2) {
		stk_riscv_compressed(insn, word & 0xffff);
	} else if (word == STK_RISCV_EBREAK) {
		insn->flow = STK_FLOW_BREAKPOINT;
	} else if (stk_riscv_is_pair(word, next, STK_RISCV_JALR)) {
		insn->size = 8;
		stk_insn_branch(insn, STK_RISCV_TO(next),
				insn->address +
					stk_riscv_pair_offset(word, next));
	} else if ((word & 0x707f) == STK_RISCV_JALR) {
		stk_riscv_through(insn, STK_RISCV_TO(word),
				  STK_RISCV_FROM(word),
				  stk_code_signed(word >> 20, 12));
	} else if ((word & 0x7f) == STK_RISCV_JAL) {
		stk_riscv_branch(insn, STK_RISCV_TO(word),
				 (word >> 11 & 0x100000) | (word & 0xff000) |
					 (word >> 9 & 0x800) |
					 (word >> 20 & 0x7fe),
				 21);
	} else if ((word & 0x7f) == STK_RISCV_BRANCH) {
		stk_riscv_branch(insn, false,
				 (word >> 19 & 0x1000) | (word << 4 & 0x800) |
					 (word >> 20 & 0x7e0) |
					 (word >> 7 & 0x1e),
				 13);
		insn->goes_on = true;
	}
}

/* An entry of a module's PLT. */
static bool stk_riscv_stub(struct stk_insn *insn, const u8 *bytes)
{
	u32 word = stk_code_le32(bytes), next = stk_code_le32(bytes + 4);

	return stk_riscv_is_pair(word, next, STK_RISCV_LD) &&
	       stk_code_le32(bytes + 8) ==
		       (STK_RISCV_TO(next) << 15 | STK_RISCV_JALR) &&
	       stk_insn_through_word(
		       insn, insn->address + stk_riscv_pair_offset(word, next));
}

static void stk_riscv_restore(u8 *bytes, u32 opcode)
{
	stk_code_put_le(bytes, opcode, stk_riscv_size(opcode));
}

const struct stk_isa stk_isa_riscv64 = {
	.decode = stk_riscv_decode,
	.stub = stk_riscv_stub,
	.restore = stk_riscv_restore,
	.exclusive = { 0xf800007f, 0x1000002f, 0x1800002f },
	.probes_before = true,
};
