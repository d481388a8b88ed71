// SPDX-License-Identifier: GPL-2.0
/* Describes x86-64 and i386: decodes an instruction, and follows what it does to the stack. */
#include <stdbool.h>

#include <stk/x86_decode.h>

#include "arch/frame.h"

#define MAX_PROLOGUE 16

/* Registers, as instructions number them. */
#define X86_SP 4
#define X86_BP 5

static enum insn_flow flow_of_two_bytes(struct insn *insn)
{
	insn->is_conditional = insn->opcode >> 4 == 8;
	if (insn->is_conditional)
		return FLOW_JUMP;
	if (insn->opcode == 0x0b || insn->opcode == 0xb9)
		return FLOW_TRAP;
	if (insn->opcode == 0x05)
		return FLOW_SYSCALL;
	return insn->opcode == 0x1f ? FLOW_PADDING : FLOW_NEXT;
}

static enum insn_flow flow_of(const struct stk_x86_op *op, struct insn *insn)
{
	unsigned int extension = insn->modrm >> 3 & 7;

	switch (insn->opcode) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
		insn->is_conditional = true;
		return FLOW_JUMP;
	case 0xc7: /* xbegin */
		insn->is_conditional = insn->modrm == 0xf8;
		return insn->is_conditional ? FLOW_JUMP : FLOW_NEXT;
	case 0xe9:
	case 0xeb:
		return FLOW_JUMP;
	case 0xe8:
		return FLOW_CALL;
	case 0xc2:
	case 0xc3:
		return FLOW_RETURN;
	case 0xcc:
	case 0xf4:
		return FLOW_TRAP;
	case 0xcd:
		return FLOW_SYSCALL;
	case 0x90:
		return insn->rex & 1 || op->has_repeat ? FLOW_NEXT :
							 FLOW_PADDING;
	case 0xff:
		if (extension == 4)
			return op->is_untracked ? FLOW_TABLE : FLOW_INDIRECT;
		return extension == 2 ? FLOW_CALL : FLOW_NEXT;
	default:
		return FLOW_NEXT;
	}
}

static void name_register(struct insn *insn)
{
	u32 bit = 1 << ((insn->rex & 1) << 3 | (insn->modrm & 7));

	if (insn->opcode == 0x01)
		insn->sum = bit;
	else if (insn->flow == FLOW_INDIRECT)
		insn->through = bit;
}

static bool decode(const struct abi *abi, struct insn *insn, const u8 *code,
		   size_t size, u64 pc)
{
	struct stk_x86_op op;
	bool is_valid = stk_x86_decode(&op, code, size, abi->word == 8);

	*insn = (struct insn){ .is_vex = op.is_vex,
			       .has_short_operands = op.short_operand,
			       .map = op.map,
			       .rex = op.rex,
			       .opcode = op.opcode,
			       .modrm = op.modrm,
			       .sib = op.sib,
			       .displacement = op.displacement,
			       .immediate = op.immediate };
	if (!is_valid)
		return false;

	insn->size = op.size;
	pc += insn->size;
	if (!insn->map)
		insn->flow = flow_of(&op, insn);
	else if (insn->map == 1 && !insn->is_vex)
		insn->flow = flow_of_two_bytes(insn);
	if (insn->flow == FLOW_JUMP ||
	    (insn->flow == FLOW_CALL && insn->opcode == 0xe8))
		insn->target = pc + insn->immediate;
	if (op.is_relative) {
		insn->address = pc + insn->displacement;
		insn->loads = insn->map || insn->opcode != 0x8d;
	}
	if (!insn->map && insn->modrm >> 6 == 3)
		name_register(insn);
	return true;
}

static void x86_pop_fp(struct frame_state *frame, int word)
{
	if (frame->has_fp)
		frame_set_sp(frame, 0);
	frame_restore(frame, &frame->fp_slot, 0);
	frame->has_fp = false;
	frame->sp += word;
}

static void x86_move(struct frame_state *frame, int from, int to)
{
	if (from == X86_SP && to == X86_BP)
		frame_set_fp(frame, 0);
	else if (from == X86_BP && to == X86_SP)
		frame_set_sp(frame, 0);
	else if (to == X86_SP)
		frame->has_sp = false;
}

/* The instructions with two operands. Of those in memory, only sp + N and bp + N matter. */
static void x86_operate(struct frame_state *frame, const struct insn *insn)
{
	int extension = insn->modrm >> 3 & 7, mod = insn->modrm >> 6;
	int reg = extension | (insn->rex & 4) << 1;
	int other = (insn->modrm & 7) | (insn->rex & 1) << 3;
	int rm = mod == 3 ? other : -1;
	bool at_sp = mod != 3 && other == X86_SP && insn->sib == 0x24;

	switch (insn->opcode) {
	case 0x81:
	case 0x83:
		if (rm == X86_SP && extension == 0) /* add */
			frame->sp += insn->immediate;
		else if (rm == X86_SP && extension == 5) /* sub */
			frame->sp -= insn->immediate;
		else if (rm == X86_SP && extension != 7) /* cmp */
			frame->has_sp = false;
		break;
	case 0x89: /* mov */
		if (reg == X86_BP && at_sp)
			frame_save(frame, &frame->fp_slot, insn->displacement);
		x86_move(frame, reg, rm);
		break;
	case 0x8b: /* mov, the other way */
		if (reg == X86_BP && at_sp && !frame->has_fp)
			frame_restore(frame, &frame->fp_slot,
				      insn->displacement);
		x86_move(frame, rm, reg);
		break;
	case 0x8d: /* lea */
		if (reg == X86_SP && at_sp)
			frame->sp += insn->displacement;
		else if (reg == X86_SP && mod && other == X86_BP)
			frame_set_sp(frame, insn->displacement);
		else if (reg == X86_SP)
			frame->has_sp = false;
		break;
	case 0x01: /* add, and, sub */
	case 0x21:
	case 0x29:
		x86_move(frame, -1, rm);
		break;
	case 0x03: /* the same, the other way */
	case 0x23:
	case 0x2b:
		x86_move(frame, -1, reg);
		break;
	}
}

static void follow(const struct abi *abi, struct frame_state *frame,
		   const struct insn *insn)
{
	int word = abi->word;
	bool is_fp = (insn->opcode & 7) == X86_BP && !(insn->rex & 1);

	/* On i386 a callee may pop arguments, and a call may only push its own address. */
	if (insn->flow == FLOW_CALL && word == 4 &&
	    (frame->sp < -word || !insn->immediate))
		frame->has_sp = false;
	if (insn->map)
		return;
	switch (insn->opcode) {
	case 0x50 ... 0x57: /* push */
		frame->sp -= word;
		if (is_fp)
			frame_save(frame, &frame->fp_slot, 0);
		break;
	case 0x58 ... 0x5f: /* pop */
		if (is_fp)
			x86_pop_fp(frame, word);
		else
			frame->sp += word;
		break;
	case 0xc9: /* leave */
		frame_set_sp(frame, 0);
		x86_pop_fp(frame, word);
		break;
	case 0x68: /* other pushes */
	case 0x6a:
	case 0x9c:
		frame->sp -= word;
		break;
	case 0xff:
		frame->sp -= (insn->modrm >> 3 & 7) == 6 ? word : 0;
		break;
	case 0x8f: /* other pops */
	case 0x9d:
		frame->sp += word;
		break;
	default:
		x86_operate(frame, insn);
	}
}

/* "mov (%esp), %reg" and "ret", by which 32-bit code learns where it is. */
static bool is_pc_thunk(const u8 *code, size_t size)
{
	return size >= 4 && code[0] == 0x8b && (code[1] & 0xc7) == 0x04 &&
	       code[2] == 0x24 && code[3] == 0xc3;
}

/* That, or "push %bp" and soon "mov %sp, %bp". */
static bool is_prologue(const struct abi *abi, const u8 *code, size_t size,
			u64 pc)
{
	const char *move = abi->word == 8 ? "\x48\x89\xe5" : "\x89\xe5";

	if (abi->word == 4 && is_pc_thunk(code, size))
		return true;
	return *code == 0x55 &&
	       memmem(code, min_u64(size, MAX_PROLOGUE), move, strlen(move));
}

const struct abi abi_x86_64 = {
	.machine = EM_X86_64,
	.kernels = { "*86*" },
	.word = 8,
	.sp = 7,
	.fp = 6,
	.pushed = 8,
	.pc = 16,
	.nr_regs = 17,
	.insn_unit = 1,
	.relative_reloc = R_X86_64_RELATIVE,
	.convention = { .nr_arguments = 6,
			.arguments = { 5, 4, 1, 2, 8, 9 },
			.nr_hooked = 16,
			.odd_result_varies = true,
			.backfills = true,
			.hooks_read_stack = true },
	.decode = decode,
	.follow = follow,
	.is_prologue = is_prologue,
};

const struct abi abi_i386 = {
	.machine = EM_386,
	.kernels = { "*86*" },
	.word = 4,
	.sp = 4,
	.fp = 5,
	.pushed = 4,
	.pc = 8,
	.nr_regs = 17,
	.insn_unit = 1,
	.decode = decode,
	.follow = follow,
	.is_prologue = is_prologue,
};
