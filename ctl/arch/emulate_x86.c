// SPDX-License-Identifier: GPL-2.0
/* Emulates the instructions of x86-64 with which compilers pass on and test a result. */
#include <stdbool.h>

#include <stk/x86_decode.h>

#include "arch/emulator.h"

#define AX 0
#define CX 1
#define DX 2
#define SP 4
#define BP 5
#define IN_MEMORY (-1)

#define ALU_SBB 3
#define ALU_SUB 5
#define ALU_XOR 6
#define ALU_CMP 7

struct step {
	struct emulator *emulator;
	const struct insn *insn;
	unsigned int bits; /* of its operands */
	int reg, rm; /* the two that ModRM names */
	int base; /* of one that is IN_MEMORY, as for emulator_load() */
};

static const struct cell unknown;

static bool is_high_byte(const struct step *step, int place, unsigned int bits)
{
	return bits == 8 && !step->insn->rex && place >= SP;
}

static struct cell get_bits(const struct step *step, int place,
			    unsigned int bits)
{
	struct cell cell;

	if (place == IN_MEMORY) {
		cell = emulator_load(step->emulator, step->base,
				     step->insn->displacement,
				     step->base == SP || step->base == BP);
	} else if (is_high_byte(step, place, bits)) {
		cell = step->emulator->registers[place - SP];
		cell.value >>= 8;
	} else {
		cell = step->emulator->registers[place];
	}
	return cell_extend(cell, bits, false);
}

static struct cell get(const struct step *step, int place)
{
	return get_bits(step, place, step->bits);
}

/* What a narrow write leaves of a register is of no use to the code either. */
static void put(const struct step *step, int place, struct cell cell)
{
	cell = cell_extend(cell, step->bits, false);
	if (place == IN_MEMORY)
		emulator_store(step->emulator, step->base,
			       step->insn->displacement, cell);
	else if (is_high_byte(step, place, step->bits))
		emulator_set(step->emulator, place - SP, (struct cell){});
	else
		emulator_set(step->emulator, place, cell);
}

static struct cell constant(const struct step *step, u64 value)
{
	return emulator_constant(step->emulator, value);
}

static struct cell compute(const struct step *step, enum operation operation,
			   struct cell a, struct cell b)
{
	struct cell *flags = &step->emulator->flags;
	struct cell result = emulator_compute(step->emulator, operation, a, b,
					      step->bits, flags);

	/* For all else, x86's carry is the opposite of ARM's. */
	if (operation != OPERATION_SUBTRACT && flags->kind == CELL_KNOWN) {
		flags->value ^= 1 << CONDITION_CARRY;
		flags->value &= ~(1 << CONDITION_HIGHER);
		if (flags->value >> CONDITION_CARRY & 1 && result.value)
			flags->value |= 1 << CONDITION_HIGHER;
	}
	return result;
}

static bool holds(const struct step *step)
{
	/* Parity, the sixth, is never tested of a result. */
	static const u8 conditions[] = {
		CONDITION_OVERFLOW,	CONDITION_CARRY + 1,
		CONDITION_EQUAL,	CONDITION_HIGHER + 1,
		CONDITION_NEGATIVE,	CONDITION_OVERFLOW,
		CONDITION_NOT_LESS + 1, CONDITION_GREATER + 1
	};
	u8 opcode = step->insn->opcode;

	return emulator_holds(step->emulator,
			      conditions[opcode >> 1 & 7] ^ (opcode & 1));
}

/* @which is one of add, or, adc, sbb, and, sub, xor and cmp. */
static void alu(const struct step *step, unsigned int which, int to,
		struct cell b, bool is_same)
{
	static const enum operation operations[] = {
		OPERATION_ADD,	    OPERATION_OR,      OPERATION_ADD,
		OPERATION_SUBTRACT, OPERATION_AND,     OPERATION_SUBTRACT,
		OPERATION_XOR,	    OPERATION_SUBTRACT
	};
	struct cell a = get(step, to);

	if (is_same &&
	    (which == ALU_SBB || which == ALU_SUB || which == ALU_XOR))
		a = b = constant(step, 0);
	if (which >> 1 == ALU_SBB >> 1 &&
	    emulator_holds(step->emulator, CONDITION_CARRY + 1) &&
	    b.kind == CELL_KNOWN)
		b.value++;
	a = compute(step, operations[which], a, b);
	if (which != ALU_CMP)
		put(step, to, a);
}

static void apply_alu(const struct step *step)
{
	unsigned int opcode = step->insn->opcode;
	bool is_same = step->reg == step->rm;

	if (opcode & 4)
		alu(step, opcode >> 3, AX,
		    constant(step, step->insn->immediate), false);
	else if (opcode & 2)
		alu(step, opcode >> 3, step->reg, get(step, step->rm), is_same);
	else
		alu(step, opcode >> 3, step->rm, get(step, step->reg), is_same);
}

static void forget(const struct step *step, int place)
{
	put(step, place,
	    (struct cell){ .is_derived = get(step, place).is_derived });
	step->emulator->flags = (struct cell){};
}

static void shift(const struct step *step, unsigned int which,
		  struct cell count)
{
	if (which == 4 || which == 5 || which == 7)
		put(step, step->rm,
		    compute(step,
			    which == 4 ? OPERATION_LEFT :
			    which == 5 ? OPERATION_RIGHT :
					 OPERATION_RIGHT_SIGNED,
			    get(step, step->rm), count));
	else
		forget(step, step->rm);
}

/* test, test, not, neg, and then those that multiply and divide. */
static void apply_unary(const struct step *step, unsigned int which)
{
	struct cell a = get(step, step->rm);

	if (which < 2) {
		compute(step, OPERATION_AND, a,
			constant(step, step->insn->immediate));
	} else if (which == 2) {
		put(step, step->rm,
		    emulator_compute(step->emulator, OPERATION_XOR, a,
				     constant(step, -1), step->bits, NULL));
	} else if (which == 3) {
		put(step, step->rm,
		    compute(step, OPERATION_SUBTRACT, constant(step, 0), a));
	} else {
		forget(step, AX);
		forget(step, DX);
	}
}

static void apply_one_byte(struct step *step)
{
	const struct insn *insn = step->insn;
	struct cell immediate = constant(step, insn->immediate);
	int in_opcode = (insn->opcode & 7) | (insn->rex & 1) << 3;
	unsigned int which = insn->modrm >> 3 & 7;

	switch (insn->opcode) {
	case 0x00 ... 0x3f:
		apply_alu(step);
		break;
	case 0x58 ... 0x5f: /* pop */
		emulator_set(step->emulator, in_opcode, (struct cell){});
		break;
	case 0x63: /* movslq */
		put(step, step->reg,
		    cell_extend(get(step, step->rm), 32, true));
		break;
	case 0x69: /* imul */
	case 0x6b:
		forget(step, step->reg);
		break;
	case 0x80 ... 0x83:
		alu(step, which, step->rm, immediate, false);
		break;
	case 0x84 ... 0x85: /* test */
		compute(step, OPERATION_AND, get(step, step->rm),
			get(step, step->reg));
		break;
	case 0x86 ... 0x87: /* xchg */
		forget(step, step->reg);
		forget(step, step->rm);
		break;
	case 0x88 ... 0x89: /* mov */
		put(step, step->rm, get(step, step->reg));
		break;
	case 0x8a ... 0x8b:
		put(step, step->reg, get(step, step->rm));
		break;
	case 0x8d: /* lea */
		put(step, step->reg,
		    step->base < 0 ?
			    unknown :
			    emulator_compute(step->emulator, OPERATION_ADD,
					     get(step, step->base),
					     constant(step, insn->displacement),
					     step->bits, NULL));
		break;
	case 0x98: /* cltq */
		put(step, AX, cell_extend(get(step, AX), step->bits / 2, true));
		break;
	case 0xa8 ... 0xa9: /* test */
		compute(step, OPERATION_AND, get(step, AX), immediate);
		break;
	case 0xb0 ... 0xbf: /* mov */
		put(step, in_opcode, immediate);
		break;
	case 0xc0 ... 0xc1:
		shift(step, which, immediate);
		break;
	case 0xc6 ... 0xc7: /* mov */
		put(step, step->rm, immediate);
		break;
	case 0xd0 ... 0xd3:
		shift(step, which,
		      insn->opcode & 2 ? get_bits(step, CX, 8) :
					 constant(step, 1));
		break;
	case 0xf6 ... 0xf7:
		apply_unary(step, which);
		break;
	case 0xfe ... 0xff: /* inc, dec */
		if (which < 2)
			alu(step, which ? ALU_SUB : 0, step->rm,
			    constant(step, 1), false);
		break;
	}
}

static void apply_two_bytes(struct step *step)
{
	u8 opcode = step->insn->opcode;

	switch (opcode) {
	case 0x0d: /* prefetches and nops */
	case 0x18 ... 0x1f:
		break;
	case 0x40 ... 0x4f: /* cmov */
		put(step, step->reg,
		    get(step, holds(step) ? step->rm : step->reg));
		break;
	case 0x90 ... 0x9f: /* set */
		step->bits = 8;
		put(step, step->rm, constant(step, holds(step)));
		break;
	case 0xb6 ... 0xb7: /* movz, movs */
	case 0xbe ... 0xbf:
		put(step, step->reg,
		    cell_extend(get_bits(step, step->rm, 8 << (opcode & 1)),
				8 << (opcode & 1), opcode & 8));
		break;
	case 0xb0 ... 0xb1: /* cmpxchg */
		forget(step, AX);
		break;
	case 0xaf: /* imul, popcnt, bsf, bsr, xadd */
	case 0xb8:
	case 0xbc ... 0xbd:
	case 0xc0 ... 0xc1:
		forget(step, step->reg);
		break;
	default:
		step->emulator->flags = (struct cell){};
	}
}

static bool has_byte_operands(const struct insn *insn)
{
	if (insn->map || insn->opcode == 0x98)
		return false;
	return insn->opcode >> 4 == 0xb ? insn->opcode < 0xb8 :
					  !(insn->opcode & 1);
}

static int base_of(const struct insn *insn)
{
	bool has_sib = (insn->modrm & 7) == SP;
	int base = (has_sib ? insn->sib : insn->modrm) & 7;

	if ((has_sib && ((insn->sib >> 3 & 7) != SP || insn->rex & 2)) ||
	    (!(insn->modrm >> 6) && base == BP))
		return -1;
	return base | (insn->rex & 1) << 3;
}

static bool apply(struct emulator *emulator, const struct insn *insn)
{
	struct step step = {
		.emulator = emulator,
		.insn = insn,
		.bits = insn->rex & STK_X86_REX_W ? 64 :
			insn->has_short_operands  ? 16 :
						    32,
		.reg = (insn->modrm >> 3 & 7) | (insn->rex & 4) << 1,
		.rm = insn->modrm >> 6 == 3 ?
			      (insn->modrm & 7) | (insn->rex & 1) << 3 :
			      IN_MEMORY,
		.base = base_of(insn),
	};

	if (insn->flow == FLOW_JUMP)
		return !insn->is_conditional || holds(&step);
	if (has_byte_operands(insn))
		step.bits = 8;
	if (insn->flow == FLOW_NEXT && !insn->map)
		apply_one_byte(&step);
	else if (insn->flow == FLOW_NEXT && insn->map == 1 && !insn->is_vex)
		apply_two_bytes(&step);
	return false;
}

static bool is_kprobe(const struct insn *insn)
{
	return !insn->map && insn->opcode == 0xcc;
}

/* The arguments are in cx, dx, si, di, r8 and r9. */
const struct emulation emulation_x86_64 = { &abi_x86_64, AX, 0x3c6, apply,
					    is_kprobe };
