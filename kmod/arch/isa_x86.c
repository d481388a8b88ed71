// SPDX-License-Identifier: GPL-2.0
/* The calls in the code of x86-64 and i386. */

#include <stk/x86_decode.h>

#include "arch/code.h"

#define STK_X86_INT3 0xcc
#define STK_X86_JUMP_SIZE 5

/* @number is from the instruction, and @extension its bit in the REX prefix. */
static u8 stk_x86_register(const struct stk_x86_op *op, u8 number, u8 extension)
{
	static const u8 dwarf[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	number &= 7;
	if (op->rex & extension)
		return 8 + number;
	return op->is_64 ? dwarf[number] : number;
}

static unsigned long stk_x86_address(const struct stk_x86_op *op, u64 address)
{
	return op->is_64 ? address : (u32)address;
}

static void stk_x86_through(struct stk_insn *insn, const struct stk_x86_op *op,
			    bool is_call)
{
	struct stk_pointer *pointer = &insn->pointer;
	bool has_sib = op->modrm < 0xc0 && (op->modrm & 7) == 4;
	u8 base = has_sib ? op->sib : op->modrm;

	stk_insn_through(insn, is_call, stk_x86_register(op, base, 1));
	/* From Linux 5.13 to 6.7, the call's return address is too far on. */
	insn->is_fragile = is_call;
	if (op->modrm >= 0xc0)
		return;

	pointer->loads = true;
	pointer->offset = op->displacement;
	if (op->modrm < 0x40 && (base & 7) == 5)
		pointer->base = STK_NO_REGISTER;
	if (op->is_relative)
		pointer->offset += insn->address + op->size;
	if (has_sib && ((op->sib & 0x38) != 0x20 || op->rex & 2)) {
		pointer->index = stk_x86_register(op, op->sib >> 3, 2);
		pointer->shift = op->sib >> 6;
	}
}

static void stk_x86_branch(struct stk_insn *insn, const struct stk_x86_op *op,
			   bool is_call)
{
	stk_insn_branch(insn, is_call,
			stk_x86_address(op, insn->address + op->size +
						    op->immediate));
}

static void stk_x86_classify(struct stk_insn *insn, const struct stk_x86_op *op)
{
	u8 extension = op->modrm >> 3 & 7;

	insn->size = op->size;
	switch (op->is_vex ? 0 : op->map << 8 | op->opcode) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
	case 0x180 ... 0x18f:
		stk_x86_branch(insn, op, false);
		insn->goes_on = true;
		/* From Linux 5.13 to 5.19, jle and jg may go the wrong way. */
		insn->is_fragile = (op->opcode & 0xe) == 0xe;
		break;
	case 0xe8:
	case 0xe9:
	case 0xeb:
		stk_x86_branch(insn, op, op->opcode == 0xe8);
		break;
	case 0xff:
		if (extension == 2 || extension == 4)
			stk_x86_through(insn, op, extension == 2);
		break;
	case 0xc2:
	case 0xc3:
		insn->goes_on = false;
		break;
	}
}

/* The compiler pads with int3 too, after a return or a jump. */
static bool stk_x86_is_padding(const struct stk_code *code, const u8 *bytes)
{
	unsigned long address = code->insn.address;

	return code->decoder.x86_has_ended &&
	       !stk_code_is_target(code, address) &&
	       (bytes[1] == STK_X86_INT3 || !stk_code_has(code, address + 1) ||
		stk_code_is_target(code, address + 1));
}

static void stk_x86_decode_as(struct stk_code *code, const u8 *bytes,
			      bool is_64)
{
	struct stk_insn *insn = &code->insn;
	struct stk_x86_op op;

	if (*bytes == STK_X86_INT3) {
		insn->size = 1;
		insn->goes_on = false;
		if (!stk_x86_is_padding(code, bytes))
			insn->flow = STK_FLOW_BREAKPOINT;
	} else if (stk_x86_decode(&op, bytes, STK_CODE_WINDOW, is_64)) {
		stk_x86_classify(insn, &op);
	} else {
		insn->flow = STK_FLOW_INVALID;
	}
	code->decoder.x86_has_ended = !insn->goes_on;
}

/*
 * The trampoline of a static call is a jump. A retpoline is one through its
 * register, or overwrites a return address with that. Either may begin with more.
 */
static bool stk_x86_stub_as(struct stk_insn *insn, const u8 *bytes, bool is_64)
{
	unsigned long start = insn->address;
	struct stk_x86_op op;
	u32 at;

	for (at = 0; at < STK_CODE_WINDOW; at += op.size) {
		if (!stk_x86_decode(&op, bytes + at, STK_CODE_WINDOW - at,
				    is_64))
			return false;
		if (!op.map && op.opcode == 0x89 && (op.modrm & 0xc7) == 4 &&
		    op.sib == 0x24)
			return stk_insn_through(
				insn, false,
				stk_x86_register(&op, op.modrm >> 3, 4));

		*insn = (struct stk_insn){ .address = start + at,
					   .goes_on = true };
		stk_x86_classify(insn, &op);
		if (!insn->goes_on)
			return insn->flow != STK_FLOW_NONE;
		if (insn->flow == STK_FLOW_CALL && op.immediate > 0)
			at += op.immediate;
		/* Only no-ops, endbr and lfence may come first. */
		else if (op.map ? op.opcode >> 1 != 0xf && op.opcode != 0xae :
				  op.opcode != 0x90)
			return false;
	}
	return false;
}

static void stk_x86_restore(u8 *bytes, u32 opcode)
{
	*bytes = opcode;
}

static void stk_x86_64_decode(struct stk_code *code, const u8 *bytes)
{
	stk_x86_decode_as(code, bytes, true);
}

static bool stk_x86_64_stub(struct stk_insn *insn, const u8 *bytes)
{
	return stk_x86_stub_as(insn, bytes, true);
}

const struct stk_isa stk_isa_x86_64 = {
	.decode = stk_x86_64_decode,
	.stub = stk_x86_64_stub,
	.restore = stk_x86_restore,
	.jump_size = STK_X86_JUMP_SIZE,
	.probes_before = true,
};

static void stk_i386_decode(struct stk_code *code, const u8 *bytes)
{
	stk_x86_decode_as(code, bytes, false);
}

static bool stk_i386_stub(struct stk_insn *insn, const u8 *bytes)
{
	return stk_x86_stub_as(insn, bytes, false);
}

const struct stk_isa stk_isa_i386 = {
	.decode = stk_i386_decode,
	.stub = stk_i386_stub,
	.restore = stk_x86_restore,
	.jump_size = STK_X86_JUMP_SIZE,
	.probes_before = true,
};
