// SPDX-License-Identifier: GPL-2.0
/* Emulates the instructions of arm64 with which compilers pass on and test a result. */
#include "arch/emulator.h"

#define FP 29
#define ZERO 31 /* or the stack pointer */
#define KPROBE_BRK 0xd4200080

#define FIELD(word, from, bits) ((word) >> (from) & ((1U << (bits)) - 1))

static const struct cell unknown;

static unsigned int bits_of(u32 word)
{
	return word >> 31 ? 64 : 32;
}

/* The register whose number is at bit @from. */
static struct cell get(const struct emulator *emulator, u32 word,
		       unsigned int from)
{
	unsigned int number = FIELD(word, from, 5);

	return number == ZERO ? emulator_constant(emulator, 0) :
				emulator->registers[number];
}

static void put(struct emulator *emulator, u32 word, struct cell cell)
{
	if (FIELD(word, 0, 5) != ZERO)
		emulator_set(emulator, FIELD(word, 0, 5),
			     cell_extend(cell, bits_of(word), false));
}

static struct cell with(struct emulator *emulator, enum operation operation,
			struct cell a, u64 b, u32 word)
{
	return emulator_compute(emulator, operation, a,
				emulator_constant(emulator, b), bits_of(word),
				NULL);
}

/* A run of ones, rotated, and repeated. */
static u64 logical_immediate(u32 word)
{
	u32 sizes = FIELD(word, 22, 1) << 6 | (~FIELD(word, 10, 6) & 63);
	unsigned int size = 1U << (31 - __builtin_clz(sizes | 1));
	unsigned int turn = FIELD(word, 16, 6) % size;
	u64 ones = UINT64_MAX >> (63 - FIELD(word, 10, 6) % size);
	u64 value = (ones >> turn | ones << (size - turn) % 64) &
		    UINT64_MAX >> (64 - size);

	for (; size < 64; size *= 2)
		value |= value << size;
	return value;
}

static struct cell shifted(struct emulator *emulator, u32 word)
{
	struct cell cell = get(emulator, word, 16);

	if (!FIELD(word, 10, 6))
		return cell;
	if (FIELD(word, 22, 2) == 3)
		return (struct cell){};
	return with(emulator, OPERATION_LEFT + FIELD(word, 22, 2), cell,
		    FIELD(word, 10, 6), word);
}

static void add(struct emulator *emulator, u32 word, struct cell a,
		struct cell b)
{
	put(emulator, word,
	    emulator_compute(emulator,
			     FIELD(word, 30, 1) ? OPERATION_SUBTRACT :
						  OPERATION_ADD,
			     a, b, bits_of(word),
			     FIELD(word, 29, 1) ? &emulator->flags : NULL));
}

static void logical(struct emulator *emulator, u32 word, struct cell b)
{
	unsigned int which = FIELD(word, 29, 2);

	/* That is a move. */
	if (which == 1 && FIELD(word, 5, 5) == ZERO)
		put(emulator, word, b);
	else
		put(emulator, word,
		    emulator_compute(emulator, OPERATION_AND + which % 3,
				     get(emulator, word, 5), b, bits_of(word),
				     which == 3 ? &emulator->flags : NULL));
}

/* sbfm and ubfm, as extensions and shifts to the right. */
static struct cell bit_field(struct emulator *emulator, u32 word)
{
	unsigned int from = FIELD(word, 16, 6), to = FIELD(word, 10, 6);
	struct cell cell = get(emulator, word, 5);

	if (to < from || FIELD(word, 29, 1))
		return (struct cell){ .is_derived = cell.is_derived };
	cell.value >>= from;
	return cell_extend(cell, to - from + 1, !FIELD(word, 30, 1));
}

static void apply_immediate(struct emulator *emulator, u32 word)
{
	u64 wide = (u64)FIELD(word, 5, 16) << 16 * FIELD(word, 21, 2);

	switch (FIELD(word, 23, 3)) {
	case 2:
		add(emulator, word,
		    FIELD(word, 5, 5) == ZERO ? unknown :
						get(emulator, word, 5),
		    emulator_constant(emulator,
				      FIELD(word, 10, 12)
					      << 12 * FIELD(word, 22, 1)));
		break;
	case 4:
		logical(emulator, word,
			emulator_constant(emulator, logical_immediate(word)));
		break;
	case 5: /* movn, movz, movk */
		put(emulator, word,
		    FIELD(word, 29, 2) == 3 ?
			    unknown :
			    emulator_constant(emulator, FIELD(word, 30, 1) ?
								wide :
								~wide));
		break;
	case 6:
		put(emulator, word, bit_field(emulator, word));
		break;
	default:
		put(emulator, word, (struct cell){});
	}
}

/* csel, csinc, csinv and csneg. */
static void choose(struct emulator *emulator, u32 word)
{
	struct cell other = get(emulator, word, 16);

	if (FIELD(word, 30, 1))
		other = with(emulator, OPERATION_XOR, other, -1, word);
	if (FIELD(word, 10, 1))
		other = with(emulator, OPERATION_ADD, other, 1, word);
	put(emulator, word,
	    emulator_holds(emulator, FIELD(word, 12, 4)) ?
		    get(emulator, word, 5) :
		    other);
}

/* ccmp and ccmn. */
static void compare_if(struct emulator *emulator, u32 word)
{
	bool negative = word & 8, zero = word & 4, carry = word & 2,
	     overflow = word & 1;

	if (emulator_holds(emulator, FIELD(word, 12, 4)))
		add(emulator, word | ZERO, get(emulator, word, 5),
		    FIELD(word, 11, 1) ?
			    emulator_constant(emulator, FIELD(word, 16, 5)) :
			    get(emulator, word, 16));
	else
		emulator->flags = emulator_constant(
			emulator,
			conditions_of_flags(negative, zero, carry, overflow));
}

static void apply_register(struct emulator *emulator, u32 word)
{
	if (FIELD(word, 24, 5) == 0x0a) {
		struct cell b = shifted(emulator, word);

		logical(emulator, word,
			FIELD(word, 21, 1) ?
				with(emulator, OPERATION_XOR, b, -1, word) :
				b);
	} else if (FIELD(word, 24, 5) == 0x0b) {
		add(emulator, word, get(emulator, word, 5),
		    FIELD(word, 21, 1) ? unknown : shifted(emulator, word));
	} else if (FIELD(word, 21, 8) == 0xd4) {
		choose(emulator, word);
	} else if (FIELD(word, 21, 8) == 0xd2) {
		compare_if(emulator, word);
	} else {
		put(emulator, word,
		    (struct cell){
			    .is_derived = get(emulator, word, 5).is_derived });
	}
}

/* Of the register at bit @from. */
static void transfer(struct emulator *emulator, u32 word, unsigned int from,
		     bool is_load, int base, s64 offset)
{
	if (!is_load)
		emulator_store(emulator, base, offset,
			       get(emulator, word, from));
	else if (FIELD(word, from, 5) != ZERO)
		emulator_set(emulator, FIELD(word, from, 5),
			     emulator_load(emulator, base, offset,
					   base == ZERO || base == FP));
}

static void apply_memory(struct emulator *emulator, u32 word)
{
	int base = FIELD(word, 5, 5), size = 1 << (word >> 30);
	bool is_load = FIELD(word, 22, 2);
	s64 offset;

	if (FIELD(word, 27, 3) == 5) { /* a pair */
		size = word >> 31 ? 8 : 4;
		offset = insn_signed(word >> 15, 7) * size;
		base = FIELD(word, 23, 1) ? -1 : base;
		transfer(emulator, word, 0, FIELD(word, 22, 1), base, offset);
		transfer(emulator, word, 10, FIELD(word, 22, 1), base,
			 offset + size);
	} else if (FIELD(word, 24, 6) == 0x39) {
		/* A prefetch has no register. */
		if (word >> 22 != 0x3e6)
			transfer(emulator, word, 0, is_load, base,
				 FIELD(word, 10, 12) * size);
	} else if ((word & 0x3f200c00) == 0x38000000) {
		transfer(emulator, word, 0, is_load, base,
			 insn_signed(word >> 12, 9));
	} else {
		/* An atomic operation loads too. */
		transfer(emulator, word, 0,
			 FIELD(word, 22, 1) ||
				 (word & 0x3f200c00) == 0x38200000 ||
				 (is_load && FIELD(word, 27, 3) == 7),
			 -1, 0);
	}
}

static bool is_taken(struct emulator *emulator, u32 word)
{
	struct cell kept = emulator->flags;
	bool tests_bit = FIELD(word, 25, 1), taken;

	if (word >> 24 == 0x54)
		return emulator_holds(emulator, word & 15);
	/* cbz and tbz leave the flags alone. */
	emulator_compute(
		emulator, OPERATION_AND, get(emulator, word, 0),
		emulator_constant(emulator,
				  tests_bit ? 1ULL << (word >> 31 << 5 |
						       FIELD(word, 19, 5)) :
					      UINT64_MAX),
		bits_of(word), &emulator->flags);
	taken = emulator_holds(emulator, CONDITION_EQUAL + FIELD(word, 24, 1));
	emulator->flags = kept;
	return taken;
}

static bool apply(struct emulator *emulator, const struct insn *insn)
{
	u32 word = insn->word;

	if (insn->flow == FLOW_JUMP)
		return !insn->is_conditional || is_taken(emulator, word);
	if (FIELD(word, 26, 3) == 4)
		apply_immediate(emulator, word);
	else if (FIELD(word, 25, 3) == 5)
		apply_register(emulator, word);
	else if (FIELD(word, 25, 3) == 4)
		apply_memory(emulator, word);
	else if (word >> 20 == 0xd53) /* mrs */
		put(emulator, word, (struct cell){});
	return false;
}

static bool is_kprobe(const struct insn *insn)
{
	return insn->word == KPROBE_BRK;
}

const struct emulation emulation_arm64 = { &abi_arm64, 0, 0xff, apply,
					   is_kprobe };
