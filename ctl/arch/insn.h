/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The size of an instruction, where it goes next, and which address it names.
 *
 * Capstone is optional, and version 4 misjudges the size of some of AVX-512. A breakpoint
 * inside an instruction would corrupt the program, so this does without it.
 */
#ifndef STKCTL_ARCH_INSN_H
#define STKCTL_ARCH_INSN_H

#include <elf.h>
#include <endian.h>
#include <string.h>

#include "arch/abi.h"

#define INSN_MAX_SIZE 15

enum insn_flow {
	FLOW_NEXT,
	FLOW_PADDING, /* the same, and it does nothing */
	FLOW_CALL, /* @target is 0 if it is indirect */
	FLOW_SYSCALL,
	FLOW_JUMP,
	FLOW_INDIRECT, /* a jump; with @loads, through the word at @address */
	FLOW_TABLE, /* an indirect jump that only a switch makes */
	FLOW_RETURN,
	FLOW_TRAP,
};

struct insn {
	enum insn_flow flow;
	u8 size;
	bool is_conditional;
	u32 sum; /* a bit for the register that gets the sum of two */
	u32 through; /* a bit for the one that an indirect jump goes by */
	u8 loads; /* bytes read at @address, at least; 0 if that is only computed */
	u32 word; /* ARM and arm64: the instruction itself */
	u64 target;
	u64 address; /* that it names relative to the pc; or 0 */
	u16 popped; /* ARM: the registers that a return pops */

	/* The rest is for x86. Those that it lacks are 0. */
	bool is_vex; /* or EVEX or XOP */
	bool has_short_operands;
	u8 map; /* 1 after 0x0f, 2 after 0x0f 0x38, and so on */
	u8 rex, opcode, modrm, sib;
	s64 displacement, immediate;
};

/* The low @bits of @value, as a signed number. */
static inline s64 insn_signed(u64 value, unsigned int bits)
{
	return (s64)(value << (64 - bits)) >> (64 - bits);
}

/* The rest is for the decoders of arm64 and ARM. False if @code has no whole word. */
static inline bool insn_take_word(struct insn *insn, const u8 *code,
				  size_t size)
{
	*insn = (struct insn){ .size = sizeof(insn->word) };
	if (size < insn->size)
		return false;
	memcpy(&insn->word, code, sizeof(insn->word));
	insn->word = le32toh(insn->word);
	return true;
}

/* A decoder returns the result of these, which is always true. */
static inline bool insn_set_flow(struct insn *insn, enum insn_flow flow)
{
	insn->flow = flow;
	return true;
}

static inline bool insn_branch(struct insn *insn, enum insn_flow flow, u64 pc,
			       u32 words, unsigned int bits)
{
	insn->target = pc + insn_signed(words, bits) * 4;
	return insn_set_flow(insn, flow);
}

#endif /* STKCTL_ARCH_INSN_H */
