// SPDX-License-Identifier: GPL-2.0
/*
 * An interrupt that had to wait comes an instruction or a few after the one that enables it. Those
 * may jump, call or return, so it is enough that the function has such an instruction anywhere, or
 * that the function which was left a moment ago has.
 */
#include <fnmatch.h>
#include <stdbool.h>
#include <stk/x86_decode.h>

#include "arch/insn.h"
#include "arch/irq_enable.h"

#define UNKNOWN_CALLEE 1

struct step {
	unsigned int size; /* 0 if it is no instruction */
	bool enables;
	u64 callee; /* or 0 */
};

struct isa {
	const char *machines;
	struct step (*decode)(const u8 *code, size_t size, u64 address,
			      unsigned int word);
	unsigned int skid; /* in bytes */
};

/* 0 if @code has no whole word. */
static u32 word_at(const u8 *code, size_t size)
{
	struct insn insn;

	return insn_take_word(&insn, code, size) ? insn.word : 0;
}

/* sti and popf. */
static struct step decode_x86(const u8 *code, size_t size, u64 address,
			      unsigned int word)
{
	struct step step = {};
	struct stk_x86_op op;

	if (!stk_x86_decode(&op, code, size, word == sizeof(u64)))
		return step;
	step.size = op.size;
	if (op.map)
		return step;
	step.enables = op.opcode == 0xfb || op.opcode == 0x9d;
	if (op.opcode == 0xe8)
		step.callee = address + op.size + op.immediate;
	else if (op.opcode == 0xff && (op.modrm >> 3 & 7) == 2)
		step.callee = UNKNOWN_CALLEE;
	return step;
}

/* A write to DAIFClr, to DAIF, or to the GIC's priority mask. */
static struct step decode_arm64(const u8 *code, size_t size, u64 address,
				unsigned int word)
{
	u32 op = word_at(code, size);
	struct step step = { .size = 4 };

	step.enables = (op & 0xfffff0ff) == 0xd50340ff ||
		       (op & ~31U) == 0xd51b4220 || (op & ~31U) == 0xd5184600;
	if (op >> 26 == 0x25)
		step.callee = address + ((s32)(op << 6) >> 4);
	else if ((op & 0xfffffc1f) == 0xd63f0000)
		step.callee = UNKNOWN_CALLEE;
	return step;
}

/* cpsie, or a write to the CPSR. Each halfword is read as ARM and as Thumb, which errs to yes. */
static struct step decode_arm(const u8 *code, size_t size, u64 address,
			      unsigned int word)
{
	u32 both = word_at(code, size), op = address % 4 ? 0 : both;
	struct step step = { .size = 2 };

	step.enables = (op & 0xfffc0080) == 0xf1080080 ||
		       (op & 0x0ff1fff0) == 0x0121f000 ||
		       (op & 0x0ff1f000) == 0x0321f000 ||
		       (both & 0xfffa) == 0xb662 ||
		       (both & 0xf1fffff0) == 0x8100f380;
	if ((op & 0x0f000000) == 0x0b000000)
		step.callee = (u32)(address + 8 + ((s32)(op << 8) >> 6));
	if ((op & 0x0ffffff0) == 0x012fff30 || (both & 0xff87) == 0x4780 ||
	    (both & 0xc000f800) == 0xc000f000)
		step.callee = UNKNOWN_CALLEE;
	return step;
}

static const struct isa isas[] = {
	{ "x86_64", decode_x86, 0 },
	{ "i?86", decode_x86, 0 },
	{ "aarch64*", decode_arm64, 8 },
	{ "armv*", decode_arm, 10 },
};

/* With @at_callees, also if the function is just back at @address from one that enables them. */
static bool may_enable(struct code_reader *reader, const struct isa *isa,
		       u64 address, bool at_callees)
{
	struct code_piece piece;
	struct step step;
	u32 at;

	if (!reader->find(reader, address, true, &piece) || !piece.bytes ||
	    strstr(piece.name, "indirect_thunk"))
		return true;
	for (at = 0; at < piece.size; at += step.size) {
		step = isa->decode(piece.bytes + at, piece.size - at,
				   piece.start + at, reader->word);
		if (!step.size || step.enables)
			return true;
		if (at_callees && step.callee &&
		    address - (piece.start + at + step.size) <= isa->skid &&
		    (step.callee == UNKNOWN_CALLEE ||
		     may_enable(reader, isa, step.callee, false)))
			return true;
	}
	return false;
}

bool irqs_may_just_be_enabled(struct code_reader *reader, const char *machine,
			      u64 pc, u64 caller)
{
	const struct isa *isa = isas;
	struct code_piece piece;

	while (fnmatch(isa->machines, machine, 0)) {
		if (++isa == isas + ARRAY_SIZE(isas))
			return true;
	}
	if (!reader->find(reader, pc, false, &piece) ||
	    strstr(piece.name, ".cold"))
		return true;
	/* It enables them for the softirqs that follow the handler of another interrupt. */
	if (!strcmp(piece.name, "__do_softirq") ||
	    !strcmp(piece.name, "handle_softirqs"))
		return false;
	return may_enable(reader, isa, pc, true) ||
	       (pc - piece.start <= isa->skid &&
		(!caller || may_enable(reader, isa, caller, true)));
}
