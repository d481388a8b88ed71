// SPDX-License-Identifier: GPL-2.0
/* Describes 32-bit MIPS, with the convention o32, and follows what its code does to the stack. */
#include "arch/frame.h"

#define MIPS_SP 29
#define MIPS_FP 30
#define MIPS_RA 31

#define MIPS_MOVE_FP_SP \
	0x03a0f021 /* with bit 2 set, it is by "or" and not "addu" */
#define MIPS_MOVE_SP_FP 0x03c0e821
/* The upper halves of instructions whose base is sp. */
#define MIPS_ADD_TO_SP 0x27bd
#define MIPS_STORE_FP 0xafbe
#define MIPS_STORE_RA 0xafbf
#define MIPS_LOAD_FP 0x8fbe

/* Whether @word is a jump of any kind. @next is the address of its delay slot. */
static bool decode_jump(struct insn *insn, u32 word, u64 next)
{
	u32 opcode = word >> 26, rs = word >> 21 & 31, rt = word >> 16 & 31;

	if (!opcode && (word & 0x3f) == 9) /* jalr */
		return insn_set_flow(insn, FLOW_CALL);
	if (!opcode && (word & 0x3f) == 8) /* jr */
		return insn_set_flow(insn, rs == MIPS_RA ? FLOW_RETURN :
							   FLOW_INDIRECT);
	if (opcode >> 1 == 1) /* j, jal */
		return insn_branch(insn, opcode & 1 ? FLOW_CALL : FLOW_JUMP,
				   next & 0xf0000000, word & 0x3ffffff, 27);
	if (opcode == 1 && rt >> 2 == 4) /* bal */
		return insn_branch(insn, FLOW_CALL, next, word, 16);
	/* The branches on a sign, on a comparison, and on a flag of the FPU. */
	if (!(opcode == 1 && rt < 4) && (opcode & ~0x13) != 4 &&
	    !(opcode == 0x11 && rs == 8))
		return false;
	insn->is_conditional = opcode != 4 || rs != rt;
	return insn_branch(insn, FLOW_JUMP, next, word, 16);
}

/* A jump and its delay slot count as one instruction, whose word is that of the slot. */
static bool decode(const struct abi *abi, struct insn *insn, const u8 *code,
		   size_t size, u64 pc)
{
	struct insn slot;

	if (!insn_take_word(insn, code, size))
		return false;
	if (!decode_jump(insn, insn->word, pc + 4))
		return insn_set_flow(insn,
				     insn->word ? FLOW_NEXT : FLOW_PADDING);
	if (!insn_take_word(&slot, code + 4, size - 4))
		return false;
	insn->size += slot.size;
	insn->word = slot.word;
	return true;
}

/* A slot holds until the frame is given up, since ra is often loaded on a path that goes on to a call. */
static void follow(const struct abi *abi, struct frame_state *frame,
		   const struct insn *insn)
{
	u32 word = insn->word, upper = word >> 16;
	s64 offset = insn_signed(word, 16);

	if (upper == MIPS_ADD_TO_SP) {
		frame->sp += offset;
		if (frame->has_sp && frame->sp >= 0) {
			frame->link_slot = 0;
			frame->fp_slot = 0;
		}
	} else if (upper == MIPS_STORE_RA) {
		frame_save(frame, &frame->link_slot, offset);
	} else if (upper == MIPS_STORE_FP) {
		frame_save(frame, &frame->fp_slot, offset);
	} else if (upper == MIPS_LOAD_FP) {
		frame->has_fp = false;
	} else if ((word & ~4) == MIPS_MOVE_FP_SP) {
		frame->fp = frame->sp;
		frame->has_fp = frame->has_sp;
	} else if ((word & ~4) == MIPS_MOVE_SP_FP) {
		frame_set_sp(frame, 0);
	} else if ((word >> 26 ? upper : word >> 11) % 32 == MIPS_SP &&
		   (word >> 26 <= 15 || word >> 26 == 0x23)) {
		/* Other arithmetic, or a load. */
		frame->has_sp = false;
	}
}

static bool is_prologue(const struct abi *abi, const u8 *code, size_t size,
			u64 pc)
{
	struct insn insn;

	return pc % 4 == 0 && insn_take_word(&insn, code, size) &&
	       insn.word >> 15 == (MIPS_ADD_TO_SP << 1 | 1);
}

const struct abi abi_mips = {
	.machine = EM_MIPS,
	.shares_machine = true,
/* The pieces of a variable are placed in little-endian order. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	.kernels = { "mips*" },
#endif
	.word = 4,
	.sp = MIPS_SP,
	.fp = MIPS_FP,
	.link = MIPS_RA,
	.pc = 32,
	.nr_regs = 32,
	.insn_unit = 4,
	.lacks_fp_chain = true,
	.joins_delay_slots = true,
	.convention = { .nr_arguments = 4,
			.arguments = { 4, 5, 6, 7 },
			.nr_hooked = 32,
			.structs_in_memory = true,
			.splits = true,
			.has_home_words = true,
			.hooks_read_stack = true },
	.decode = decode,
	.follow = follow,
	.is_prologue = is_prologue,
};
