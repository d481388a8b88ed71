// SPDX-License-Identifier: GPL-2.0
/* Describes arm64: decodes an instruction, and follows what it does to the stack. */
#include "arch/frame.h"

#define ARM64_FP 29
#define ARM64_LINK 30
#define ARM64_SP 31

static bool decode(const struct abi *abi, struct insn *insn, const u8 *code,
		   size_t size, u64 pc)
{
	u32 word;

	if (!insn_take_word(insn, code, size))
		return false;
	word = insn->word;
	if ((word & 0x7c000000) == 0x14000000) /* b, bl */
		return insn_branch(insn, word >> 31 ? FLOW_CALL : FLOW_JUMP, pc,
				   word, 26);
	if ((word & 0xff000000) == 0x54000000 || /* b.cond */
	    (word & 0x7c000000) == 0x34000000) { /* cbz, tbz */
		insn->is_conditional = true;
		return insn_branch(insn, FLOW_JUMP, pc, word >> 5,
				   word & 1 << 25 ? 14 : 19);
	}
	/* ret; retaa and retab */
	if (word == 0xd65f03c0 || (word | 0x400) == 0xd65f0fff)
		return insn_set_flow(insn, FLOW_RETURN);
	if (word >> 25 == 0x6b) { /* br, blr, and with authentication */
		insn->through = 1U << (word >> 5 & 31);
		return insn_set_flow(insn, word & 1 << 21 ? FLOW_CALL :
							    FLOW_INDIRECT);
	}
	if (word >> 24 == 0xd4) /* svc, brk */
		return insn_set_flow(insn, word & 3 ? FLOW_SYSCALL : FLOW_TRAP);
	if (!(word >> 16)) /* udf */
		return insn_set_flow(insn, FLOW_TRAP);
	if (word == 0xd503201f)
		return insn_set_flow(insn, FLOW_PADDING);

	if ((word & 0x3b000000) == 0x18000000 &&
	    word >> 30 != 3) { /* literal */
		insn->address = pc + insn_signed(word >> 5, 19) * 4;
		insn->loads = word >> 24 == 0x98 ? 4 : 4 << (word >> 30);
	}
	if (word >> 24 == 0x8b)
		insn->sum = 1U << (word & 31);
	return true;
}

static void arm64_transfer(struct frame_state *frame, u32 code, u32 reg,
			   s64 from_sp)
{
	s64 *slot = reg == ARM64_FP ? &frame->fp_slot : &frame->link_slot;
	bool is_vector = code >> 26 & 1, is_load = code >> 22 & 1;

	if (is_vector || (reg != ARM64_FP && reg != ARM64_LINK))
		return;
	if (is_load)
		frame_restore(frame, slot, from_sp);
	else
		frame_save(frame, slot, from_sp);
	if (is_load && reg == ARM64_FP)
		frame->has_fp = false;
}

static void arm64_add(struct frame_state *frame, u32 from, u32 to, s64 step)
{
	if (from == ARM64_SP && to == ARM64_SP)
		frame->sp += step;
	else if (from == ARM64_SP && to == ARM64_FP)
		frame_set_fp(frame, step);
	else if (from == ARM64_FP && to == ARM64_SP)
		frame_set_sp(frame, step);
	else if (to == ARM64_SP)
		frame->has_sp = false;
}

static void follow(const struct abi *abi, struct frame_state *frame,
		   const struct insn *insn)
{
	u32 code = insn->word, reg = code & 31, base = code >> 5 & 31;
	s64 step = code >> 10 & 0xfff, at;

	if ((code & 0xbf800000) == 0x91000000) { /* add, sub */
		step <<= code >> 22 & 1 ? 12 : 0;
		arm64_add(frame, base, reg, code >> 30 & 1 ? -step : step);
	} else if ((code & 0xbfe00000) == 0x8b200000 || /* of a register */
		   (code & 0xff800000) == 0x92000000) { /* and */
		frame->has_sp &= reg != ARM64_SP;
	} else if (base != ARM64_SP) {
		return;
	} else if ((code & 0xfa000000) == 0xa8000000 || /* ldp, stp */
		   (code & 0xfe000000) == 0x6c000000) {
		step = insn_signed(code >> 15, 7) *
		       (code >> 26 == 0x2b ? 16 : 8);
		at = (code >> 23 & 3) == 1 ? 0 : step;
		arm64_transfer(frame, code, reg, at);
		arm64_transfer(frame, code, code >> 10 & 31, at + 8);
		frame->sp += code >> 23 & 1 ? step : 0;
	} else if ((code & 0xff800000) == 0xf9000000) { /* ldr, str */
		arm64_transfer(frame, code, reg, step * 8);
	} else if ((code & 0x3b200400) == 0x38000400) { /* with write-back */
		step = insn_signed(code >> 12, 9);
		arm64_transfer(frame, code, reg, code >> 11 & 1 ? step : 0);
		frame->sp += step;
	}
}

/* "stp x29, x30, [sp, #-N]!" */
static bool is_prologue(const struct abi *abi, const u8 *code, size_t size,
			u64 pc)
{
	struct insn insn;

	return pc % 4 == 0 && insn_take_word(&insn, code, size) &&
	       (insn.word & 0xffe07fff) == 0xa9a07bfd;
}

const struct abi abi_arm64 = {
	.machine = EM_AARCH64,
	.kernels = { "arm*", "aarch64" },
	.word = 8,
	.sp = ARM64_SP,
	.fp = ARM64_FP,
	.link = ARM64_LINK,
	.pc = 32,
	.nr_regs = 32,
	.insn_unit = 4,
	.entry_padding = 12, /* bti and two nops */
	.relative_reloc = R_AARCH64_RELATIVE,
	.signal_regs = 312, /* past the siginfo and the ucontext's head */
	.convention = { .nr_arguments = 8,
			.arguments = { 0, 1, 2, 3, 4, 5, 6, 7 },
			.nr_hooked = 32,
			.has_result_register = true,
			.large_by_address = true },
	.decode = decode,
	.follow = follow,
	.is_prologue = is_prologue,
};
