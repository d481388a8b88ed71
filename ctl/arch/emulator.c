// SPDX-License-Identifier: GPL-2.0
/* The arithmetic, the conditions and the memory of an emulator. */
#include "arch/emulator.h"

struct cell emulator_constant(const struct emulator *emulator, u64 value)
{
	return (struct cell){ value, emulator->pc, CELL_KNOWN, false };
}

struct cell cell_extend(struct cell cell, unsigned int bits, bool is_signed)
{
	if (is_signed)
		cell.value = insn_signed(cell.value, bits);
	else
		cell.value &= UINT64_MAX >> (64 - bits);
	return cell;
}

void emulator_set(struct emulator *emulator, unsigned int number,
		  struct cell cell)
{
	struct slot *slot;

	emulator->registers[number] = cell;
	emulator->fresh |= 1U << number;
	for (slot = emulator->slots; slot < emulator->slots + EMULATOR_SLOTS;
	     slot++) {
		if (slot->base == number + 1)
			*slot = (struct slot){};
	}
}

bool emulator_holds(struct emulator *emulator, unsigned int condition)
{
	if (condition >= CONDITION_ALWAYS)
		return true;
	if (emulator->flags.kind != CELL_KNOWN) {
		emulator->has_guessed = true;
		return emulator->guess;
	}
	emulator->has_tested |= emulator->flags.is_derived;
	return (emulator->flags.value >> (condition & ~1) ^ condition) & 1;
}

u64 conditions_of_flags(bool is_negative, bool is_zero, bool carry,
			bool overflow)
{
	return is_zero << CONDITION_EQUAL | carry << CONDITION_CARRY |
	       is_negative << CONDITION_NEGATIVE |
	       overflow << CONDITION_OVERFLOW |
	       (carry && !is_zero) << CONDITION_HIGHER |
	       (is_negative == overflow) << CONDITION_NOT_LESS |
	       (is_negative == overflow && !is_zero) << CONDITION_GREATER;
}

/* The numbers have their sign in the top bit. */
static u64 conditions_of(enum operation operation, u64 a, u64 b, u64 result)
{
	bool carry = false, overflow = false;

	if (operation == OPERATION_ADD) {
		carry = result < a;
		overflow = (~(a ^ b) & (a ^ result)) >> 63;
	} else if (operation == OPERATION_SUBTRACT) {
		carry = a >= b;
		overflow = ((a ^ b) & (a ^ result)) >> 63;
	}
	return conditions_of_flags((s64)result < 0, !result, carry, overflow);
}

static u64 operate(enum operation operation, u64 a, u64 b, unsigned int bits)
{
	switch (operation) {
	case OPERATION_ADD:
		return a + b;
	case OPERATION_SUBTRACT:
		return a - b;
	case OPERATION_AND:
		return a & b;
	case OPERATION_OR:
		return a | b;
	case OPERATION_XOR:
		return a ^ b;
	case OPERATION_LEFT:
		return a << b % 64;
	case OPERATION_RIGHT:
		return (a & (UINT64_MAX >> (64 - bits))) >> b % 64;
	default:
		return insn_signed(a, bits) >> b % 64;
	}
}

struct cell emulator_compute(struct emulator *emulator,
			     enum operation operation, struct cell a,
			     struct cell b, unsigned int bits,
			     struct cell *flags)
{
	struct cell result = { .is_derived = a.is_derived || b.is_derived };
	unsigned int spare = 64 - bits;

	/* So x86 loads -1 in few bytes. */
	if (operation == OPERATION_OR && b.kind == CELL_KNOWN &&
	    !(~b.value << spare))
		a = b;
	if (a.kind == CELL_KNOWN && b.kind == CELL_KNOWN) {
		result = emulator_constant(emulator,
					   operate(operation, a.value, b.value,
						   bits) << spare >>
						   spare);
		result.is_derived = a.is_derived || b.is_derived;
	}
	if (flags)
		*flags = (struct cell){ .kind = result.kind,
					.is_derived = result.is_derived };
	if (flags && result.kind == CELL_KNOWN)
		flags->value = conditions_of(operation, a.value << spare,
					     b.value << spare,
					     result.value << spare);
	return result;
}

struct cell emulator_load(const struct emulator *emulator, int base, s64 offset,
			  bool is_frame)
{
	const struct slot *slot;

	for (slot = emulator->slots;
	     base >= 0 && slot < emulator->slots + EMULATOR_SLOTS; slot++) {
		if (slot->base == base + 1U && slot->offset == offset)
			return slot->cell;
	}
	return (struct cell){ .kind = is_frame ? CELL_EARLIER : CELL_UNKNOWN };
}

void emulator_store(struct emulator *emulator, int base, s64 offset,
		    struct cell cell)
{
	struct slot *slot, *room = NULL;

	for (slot = emulator->slots;
	     base >= 0 && slot < emulator->slots + EMULATOR_SLOTS; slot++) {
		if (slot->base == base + 1U && slot->offset == offset) {
			slot->cell = cell;
			return;
		}
		if (!slot->base)
			room = slot;
	}
	emulator->has_escaped |= cell.is_derived;
	/* Zeros are stored all over, and would take every slot. */
	if (room && (cell.is_derived ||
		     (cell.kind == CELL_KNOWN && (s32)cell.value < 0)))
		*room = (struct slot){ cell, offset, base + 1 };
}
