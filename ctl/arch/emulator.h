/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs a function's instructions with the few values that are known, to see what becomes of one
 * of them. Each architecture that can has an emulate_*.c.
 */
#ifndef STKCTL_ARCH_EMULATOR_H
#define STKCTL_ARCH_EMULATOR_H

#include "arch/insn.h"

#define EMULATOR_REGISTERS 32
#define EMULATOR_SLOTS 4

enum cell_kind {
	CELL_UNKNOWN,
	CELL_EARLIER, /* unknown too, but as it was at the start */
	CELL_KNOWN,
};

/* None of these structs has padding, so that they can be keys. */
struct cell {
	u64 value;
	u32 origin; /* of a constant: the low half of its instruction's address */
	u16 kind; /* enum cell_kind */
	u16 is_derived; /* from the value that is being followed */
};

/* The memory at @offset from the register @base. */
struct slot {
	struct cell cell;
	s32 offset;
	u32 base; /* plus 1; 0 if the slot is free */
};

/* As ARM has them. The odd ones are their opposites. */
enum condition {
	CONDITION_EQUAL = 0,
	CONDITION_CARRY = 2, /* no borrow */
	CONDITION_NEGATIVE = 4,
	CONDITION_OVERFLOW = 6,
	CONDITION_HIGHER = 8,
	CONDITION_NOT_LESS = 10,
	CONDITION_GREATER = 12,
	CONDITION_ALWAYS = 14,
};

enum operation {
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_AND,
	OPERATION_OR,
	OPERATION_XOR,
	OPERATION_LEFT,
	OPERATION_RIGHT,
	OPERATION_RIGHT_SIGNED,
};

struct emulator {
	u64 pc;
	struct cell registers[EMULATOR_REGISTERS];
	struct slot slots[EMULATOR_SLOTS];
	struct cell flags; /* its value has a bit for each condition that holds */
	u32 fresh; /* a bit for each register that has been set since the last call */
	u8 has_escaped; /* a derived value has been put in memory */
	u8 has_tested; /* one has decided a condition */
	/* An instruction that depends on what is unknown sets the first, and goes by the second. */
	u8 has_guessed;
	u8 guess;
};

struct emulation {
	const struct abi *abi;
	u8 result; /* registers are numbered as in instructions */
	u32 arguments; /* a bit for each */
	/* Applies @insn, which is at the pc. For a conditional jump, returns whether it is taken. */
	bool (*apply)(struct emulator *emulator, const struct insn *insn);
	/* Whether a FLOW_TRAP is a kprobe's, and so hides an instruction. */
	bool (*is_kprobe)(const struct insn *insn);
};

extern const struct emulation emulation_x86_64, emulation_arm64;

/* The rest is for those. Sizes are in bits. */
struct cell emulator_constant(const struct emulator *emulator, u64 value);
struct cell cell_extend(struct cell cell, unsigned int bits, bool is_signed);
void emulator_set(struct emulator *emulator, unsigned int number,
		  struct cell cell);
bool emulator_holds(struct emulator *emulator, unsigned int condition);

u64 conditions_of_flags(bool is_negative, bool is_zero, bool carry,
			bool overflow);

/* With @flags, sets those too. */
struct cell emulator_compute(struct emulator *emulator,
			     enum operation operation, struct cell a,
			     struct cell b, unsigned int bits,
			     struct cell *flags);

/* @base is -1 for an address that is more than a register and an offset. */
struct cell emulator_load(const struct emulator *emulator, int base, s64 offset,
			  bool is_frame);
void emulator_store(struct emulator *emulator, int base, s64 offset,
		    struct cell cell);

#endif /* STKCTL_ARCH_EMULATOR_H */
