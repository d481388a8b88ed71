// SPDX-License-Identifier: GPL-2.0
/*
 * The tables of ARM's exception handling ABI. libdw lacks them, and libunwind reads
 * them only when it is built for ARM, which would leave a board's recording unread.
 */
#include "unwind/unwind.h"

#define CANNOT_UNWIND 1
#define COMPACT (1U << 31)
#define FINISH 0xb0
#define SP 13
#define LR 14
#define PC 15

struct index_entry {
	u32 function;
	u32 data;
};

/* A signed distance of 31 bits from the word's own address. */
static u64 follow(u64 at, u32 word)
{
	return (u32)(at + ((s32)(word << 1) >> 1));
}

static void add_bytes(struct rule *rule, u32 word, int count)
{
	while (count--)
		buf_add_char(&rule->program, word >> 8 * count);
}

/* The address of the last entry that starts at or before @address, or 0. */
static u64 search(const struct object *object, const GElf_Phdr *table,
		  u64 address, struct index_entry *found)
{
	u64 low = 0, high = table->p_filesz / sizeof(*found), found_at = 0;

	while (low < high) {
		u64 middle = (low + high) / 2,
		    at = table->p_vaddr + middle * sizeof(*found);
		struct index_entry entry;

		if (!object_read(object, at, &entry, sizeof(entry)))
			return 0;
		if (follow(at, entry.function) <= address) {
			*found = entry;
			found_at = at;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return found_at;
}

static bool read_instructions(struct rule *rule, const struct object *object,
			      u64 at)
{
	u32 word, more = 0;

	if (!object_read(object, at, &word, sizeof(word)))
		return false;
	if (!(word & COMPACT)) {
		/* After a personality routine's address, GCC's have this layout. */
		at += sizeof(word);
		if (!object_read(object, at, &word, sizeof(word)))
			return false;
		more = word >> 24;
		add_bytes(rule, word, 3);
	} else if (word >> 24 == 0x80) {
		add_bytes(rule, word, 3);
	} else if (word >> 24 <= 0x82) {
		more = word >> 16 & 0xff;
		add_bytes(rule, word, 2);
	} else {
		return false;
	}
	while (more--) {
		at += sizeof(word);
		if (!object_read(object, at, &word, sizeof(word)))
			return false;
		add_bytes(rule, word, 4);
	}
	return true;
}

struct popper {
	struct unwinder
		*unwinder; /* NULL to only see which registers are popped */
	const u8 *next, *end;
	u64 sp;
	u32 popped;
};

static bool pop(struct popper *popper, u32 mask)
{
	struct unwinder *unwinder = popper->unwinder;
	unsigned int reg;

	popper->popped |= mask;
	for (reg = 0; unwinder && reg <= PC; reg++) {
		if (mask >> reg & 1) {
			regs_set(&unwinder->regs, reg, (u32)popper->sp, true);
			popper->sp += sizeof(u32);
		}
	}
	return mask && (!unwinder || !(mask >> SP & 1) ||
			unwind_get(unwinder, &unwinder->regs, SP, &popper->sp));
}

static u8 next_byte(struct popper *popper)
{
	return popper->next < popper->end ? *popper->next++ : 0;
}

static u64 next_number(struct popper *popper)
{
	unsigned int shift = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = next_byte(popper);
		value |= (u64)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 32);
	return value;
}

static bool execute(struct popper *popper, u8 op)
{
	struct unwinder *unwinder = popper->unwinder;

	switch (op) {
	case 0x00 ... 0x3f:
		popper->sp += op * 4 + 4;
		return true;
	case 0x40 ... 0x7f:
		popper->sp -= (op & 0x3f) * 4 + 4;
		return true;
	case 0x80 ... 0x8f:
		return pop(popper, (op & 0xf) << 12 | next_byte(popper) << 4);
	case 0x90 ... 0x9f:
		return !unwinder || unwind_get(unwinder, &unwinder->regs,
					       op & 0xf, &popper->sp);
	case 0xa0 ... 0xaf:
		return pop(popper, ((2U << (op & 7)) - 1) << 4 |
					   (op & 8 ? 1U << LR : 0));
	case 0xb1:
		return pop(popper, next_byte(popper) & 0xf);
	case 0xb2:
		popper->sp += 0x204 + 4 * next_number(popper);
		return true;
	/* The rest skips floating-point registers; FSTMFDX adds a word. */
	case 0xb3:
	case 0xc8:
	case 0xc9:
		popper->sp += ((next_byte(popper) & 0xf) + 1) * 8 +
			      (op == 0xb3 ? 4 : 0);
		return true;
	case 0xb8 ... 0xbf:
	case 0xd0 ... 0xd7:
		popper->sp += ((op & 7) + 1) * 8 + (op < 0xd0 ? 4 : 0);
		return true;
	default:
		return false;
	}
}

static bool run(struct popper *popper, const struct rule *rule)
{
	popper->next = (const u8 *)rule->program.data;
	popper->end = popper->next + rule->program.size;
	while (popper->next < popper->end && *popper->next != FINISH) {
		if (!execute(popper, next_byte(popper)))
			return false;
	}
	return true;
}

bool exidx_find(struct rule *rule, struct object *object, u64 address)
{
	struct index_entry entry = {};
	struct popper trial = {};
	const GElf_Phdr *table;
	u64 at = 0;

	buf_for_each(table, &object->segments) {
		if (table->p_type == PT_ARM_EXIDX && !at)
			at = search(object, table, address, &entry);
	}
	if (!at || entry.data == CANNOT_UNWIND)
		return false;
	at += offsetof(struct index_entry, data);
	if (!read_instructions(rule, object,
			       entry.data & COMPACT ? at :
						      follow(at, entry.data)) ||
	    !run(&trial, rule))
		return false;
	rule->kind = RULE_EXIDX;
	rule->is_signal = trial.popped >> PC & 1 && trial.popped >> SP & 1;
	return true;
}

bool exidx_step(struct unwinder *unwinder, const struct rule *rule)
{
	struct regs *regs = &unwinder->regs;
	const struct stk_arm_body *body = &rule->body;
	struct popper popper = { .unwinder = unwinder,
				 .sp = regs->values[SP] + body->sp };
	u64 base;

	if (body->fp.base != body->fp_reg &&
	    unwind_get(unwinder, regs, body->fp.base, &base))
		regs_set(regs, body->fp_reg, base + body->fp.offset, false);
	if (!run(&popper, rule) ||
	    !unwind_get(unwinder, regs, popper.popped >> PC & 1 ? PC : LR,
			&unwinder->pc))
		return false;
	regs_set(regs, SP, (u32)popper.sp, false);
	if (!rule->is_signal)
		regs->known &= ~(1U << LR);
	return true;
}
