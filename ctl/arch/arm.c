// SPDX-License-Identifier: GPL-2.0
/* Describes 32-bit ARM, and decodes its instructions outside Thumb. */
#include "arch/insn.h"

#define ARM_ALWAYS 14
#define ARM_LR 14
#define ARM_PC 15

/* Notes a constant that lies among the code. */
static void find_literal(struct insn *insn, u32 word, u64 pc)
{
	bool is_forward = word & 1 << 23;
	u32 offset = word & 0xff;

	if ((word & 0x0f3f0000) == 0x051f0000) { /* ldr */
		insn->loads = 4;
		offset = word & 0xfff;
	} else if ((word & 0x0f3f0e00) == 0x0d1f0a00) { /* vldr */
		insn->loads = word & 1 << 8 ? 8 : 4;
		offset *= 4;
	} else if ((word & 0x0f7f00f0) == 0x014f00d0) { /* ldrd */
		insn->loads = 8;
		offset = (word >> 4 & 0xf0) | (word & 0xf);
	} else if ((word & 0x0fff0000) == 0x028f0000 &&
		   (word >> 12 & 15) != ARM_LR) { /* adr */
		insn->loads = 8;
		offset = ((u64)offset << 32 | offset) >> (word >> 7 & 30);
	} else {
		return;
	}
	insn->address = is_forward ? pc + offset : pc - offset;
}

/* Arithmetic, or the load of a word. */
static bool writes_pc(u32 word)
{
	if ((word >> 12 & 15) != ARM_PC)
		return false;
	if (word & 1 << 26)
		return (word & 0x0c500000) == 0x04100000 &&
		       (word & 0x02000010) != 0x02000010;
	return !(word & 1 << 27) && (word & 0x01800000) != 0x01000000 &&
	       (word & 0x02000090) != 0x90;
}

static bool decode(const struct abi *abi, struct insn *insn, const u8 *code,
		   size_t size, u64 pc)
{
	u32 word, bare;

	if (!insn_take_word(insn, code, size))
		return false;
	word = insn->word;
	bare = word & 0x0fffffff;
	insn->is_conditional = word >> 28 < ARM_ALWAYS;
	pc += 8;
	if (word >> 28 > ARM_ALWAYS) /* blx */
		return insn_set_flow(insn,
				     bare >> 25 == 5 ? FLOW_CALL : FLOW_NEXT);
	if (bare >> 25 == 5) /* b, bl */
		return insn_branch(insn, word & 1 << 24 ? FLOW_CALL : FLOW_JUMP,
				   pc, word, 24);
	if (bare == 0x012fff1e || bare == 0x01a0f00e) /* bx lr; mov pc, lr */
		return insn_set_flow(insn, FLOW_RETURN);
	if ((bare & ~0x2f) == 0x012fff10) /* bx, blx */
		return insn_set_flow(insn,
				     word & 0x20 ? FLOW_CALL : FLOW_INDIRECT);
	if (bare == 0x049df004 || bare >> 15 == 0x08bd8000 >> 15) { /* pop */
		insn->popped = bare == 0x049df004 ? 1 << ARM_PC : word;
		return insn_set_flow(insn, FLOW_RETURN);
	}
	if ((bare & 0x0e108000) == 0x08108000) /* any other ldm of the pc */
		return false;
	if (bare >> 24 == 15)
		return insn_set_flow(insn, FLOW_SYSCALL);
	if ((bare & 0x0ff000f0) == 0x07f000f0) /* udf */
		return insn_set_flow(insn, FLOW_TRAP);
	if (bare == 0x0320f000 || bare == 0x01a00000)
		return insn_set_flow(insn, FLOW_PADDING);
	/* add pc, pc, rN, lsl #2; ldr pc, [pc, rN, lsl #2] */
	if (bare >> 4 == 0x008ff10 || bare >> 4 == 0x079ff10)
		return insn_set_flow(insn, FLOW_TABLE);
	find_literal(insn, word, pc);
	return insn_set_flow(insn, writes_pc(word) ? FLOW_INDIRECT : FLOW_NEXT);
}

const struct abi abi_arm = {
	.machine = EM_ARM,
	.kernels = { "arm*", "aarch64" },
	.word = 4,
	.sp = 13,
	.fp = 11,
	.link = ARM_LR,
	.pc = ARM_PC,
	.nr_regs = 17,
	.insn_unit = 4,
	.thumb_bit = 1,
	.has_exidx = true,
	.convention = { .nr_arguments = 4,
			.arguments = { 0, 1, 2, 3 },
			.nr_hooked = 16,
			.largest_result = 4,
			.splits = true },
	.decode = decode,
};
