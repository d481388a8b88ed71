// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a DWARF expression over terms, not numbers. The module has one accumulator, so
 * an operator works only where its second operand is a constant.
 */
#include <dwarf.h>

#include "debuginfo/location.h"

#define MAX_TERMS 4
#define MAX_NESTING 3 /* a variable, its frame base, the frame's address */

#define TOO_HARD \
	"is only computed there, in a way that a hook can't follow; try a line nearby"
#define NOT_AT_ENTRY \
	"is not among the arguments at the entry; trace a line, as FILE:LINE"

/* What the operations of @piece give, or 0 if there are none, plus @addend. */
struct term {
	struct piece piece;
	u64 addend;
	bool is_frame; /* at an entry: from the caller's stack pointer */
};

struct machine {
	const struct frame_pc *pc;
	Dwarf_Attribute *attribute;
	struct term terms[MAX_TERMS];
	int depth;
	int nesting;
	bool is_value; /* the result is no address */
	const char *lost;
};

static bool step(struct machine *machine, const Dwarf_Op *op);

static bool lose(struct machine *machine, const char *why)
{
	machine->lost = why;
	return false;
}

static bool push(struct machine *machine, struct term term)
{
	if (machine->depth == MAX_TERMS)
		return false;
	machine->terms[machine->depth++] = term;
	return true;
}

static bool push_number(struct machine *machine, u64 number)
{
	return push(machine, (struct term){ .addend = number });
}

static struct term *top(struct machine *machine)
{
	return machine->depth ? &machine->terms[machine->depth - 1] : NULL;
}

static bool append(struct term *term, u8 code, u16 size, u64 value)
{
	struct piece *piece = &term->piece;

	if (piece->nr_ops == MAX_PIECE_OPS)
		return false;
	piece->ops[piece->nr_ops++] =
		(struct stk_op){ .code = code, .size = size, .value = value };
	return true;
}

/* Moves the addend into the operations. */
static bool settle(struct term *term)
{
	u64 addend = term->addend;

	if (term->is_frame)
		return false;
	term->addend = 0;
	if (!term->piece.nr_ops)
		return append(term, STK_OP_CONSTANT, 0, addend);
	return !addend || append(term, STK_OP_ADD, 0, addend);
}

static bool push_register(struct machine *machine, u64 number, u64 addend)
{
	const struct abi *abi = machine->pc->image->abi;
	int word = abi_argument_in(abi, number);
	struct term term = { .addend = addend };

	if (!machine->pc->is_entry)
		return number < abi->convention.nr_hooked &&
		       append(&term, STK_OP_REGISTER, 0, number) &&
		       push(machine, term);
	if (word < 0)
		return lose(machine, NOT_AT_ENTRY);
	return append(&term, STK_OP_ARGUMENT, 0, word) && push(machine, term);
}

static bool push_result(struct machine *machine, Dwarf_Attribute *attribute,
			const Dwarf_Op *ops, size_t count)
{
	struct machine inner = { .pc = machine->pc,
				 .attribute = attribute,
				 .nesting = machine->nesting + 1 };
	size_t i;

	if (inner.nesting == MAX_NESTING)
		return false;
	for (i = 0; i < count; i++) {
		if (!step(&inner, &ops[i]))
			return lose(machine, inner.lost);
	}
	return inner.depth && push(machine, *top(&inner));
}

static bool push_frame_address(struct machine *machine)
{
	const struct frame_pc *pc = machine->pc;
	Dwarf_CFI *rules = dwarf_getcfi(pc->image->dwarf);
	Dwarf_Frame *frame __free(pointer) = NULL;
	Dwarf_Op *ops;
	size_t count;

	if (pc->is_entry)
		return push(machine, (struct term){ .is_frame = true });
	if (!rules || dwarf_cfi_addrframe(rules, pc->address, &frame))
		return lose(
			machine,
			"is on the stack, and the file has no .debug_frame for that code; use debug info that has");
	return !dwarf_frame_cfa(frame, &ops, &count) &&
	       push_result(machine, NULL, ops, count);
}

static bool push_frame_base(struct machine *machine, u64 addend)
{
	Dwarf_Die function = machine->pc->function;
	Dwarf_Attribute base;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_getlocation_addr(
		    dwarf_attr(&function, DW_AT_frame_base, &base),
		    machine->pc->address, &ops, &count, 1) != 1 ||
	    !push_result(machine, &base, ops, count))
		return false;
	top(machine)->addend += addend;
	return true;
}

/* Later on, only the caller could tell what a register held at the entry. */
static bool push_entry_value(struct machine *machine, const Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;

	if (!machine->pc->is_entry)
		return lose(
			machine,
			"is no longer kept there; trace the function's entry, or an earlier line");
	return !dwarf_getlocation_attr(machine->attribute, op, &inner) &&
	       !dwarf_getlocation(&inner, &ops, &count) &&
	       push_result(machine, &inner, ops, count);
}

static bool push_address(struct machine *machine, const Dwarf_Op *op)
{
	struct image *image = machine->pc->image;
	Dwarf_Addr address = op->number;
	Dwarf_Attribute entry;

	if (op->atom != DW_OP_addr &&
	    (dwarf_getlocation_attr(machine->attribute, op, &entry) ||
	     dwarf_formaddr(&entry, &address)))
		return false;
	if (!image_is_resident(image, address))
		return lose(
			machine,
			"is per CPU, or was freed with the init code; take a variable that it is copied to");
	return push_number(machine, address + image->shift);
}

static bool push_block(struct machine *machine, const Dwarf_Block *block)
{
	u64 number = 0;

	if (block->length > sizeof(number))
		return false;
	memcpy(&number, block->data, block->length);
	machine->is_value = true;
	return push_number(machine, number);
}

static bool combine(struct machine *machine, u8 atom)
{
	u32 bits = 8 * machine->pc->image->abi->word;
	struct term *right = top(machine), *left;
	u64 number;

	if (machine->depth < 2 || right->piece.nr_ops || right->is_frame)
		return false;
	number = right->addend;
	machine->depth--;
	left = top(machine);

	switch (atom) {
	case DW_OP_plus:
		left->addend += number;
		return true;
	case DW_OP_minus:
		left->addend -= number;
		return true;
	case DW_OP_shr:
		return number < bits && settle(left) &&
		       append(left, STK_OP_BITS, bits - number, number);
	default:
		/* "And", with a mask of the lowest bits. */
		return number && !(number & (number + 1)) && settle(left) &&
		       append(left, STK_OP_BITS, __builtin_popcountll(number),
			      0);
	}
}

static bool load(struct term *term, u64 size)
{
	return term && size && size <= 8 && !(size & (size - 1)) &&
	       settle(term) && append(term, STK_OP_LOAD, size, 0);
}

static bool step(struct machine *machine, const Dwarf_Op *op)
{
	Dwarf_Block block;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push_number(machine, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push_number(machine, op->number);
	case DW_OP_addr:
	case DW_OP_addrx:
		return push_address(machine, op);
	case DW_OP_reg0 ... DW_OP_reg31:
		machine->is_value = true;
		return push_register(machine, op->atom - DW_OP_reg0, 0);
	case DW_OP_regx:
		machine->is_value = true;
		return push_register(machine, op->number, 0);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(machine, op->atom - DW_OP_breg0,
				     op->number);
	case DW_OP_bregx:
		return push_register(machine, op->number, op->number2);
	case DW_OP_fbreg:
		return push_frame_base(machine, op->number);
	case DW_OP_call_frame_cfa:
		return push_frame_address(machine);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return push_entry_value(machine, op);
	case DW_OP_implicit_value:
		return !dwarf_getlocation_implicit_value(machine->attribute, op,
							 &block) &&
		       push_block(machine, &block);
	case DW_OP_plus_uconst:
		return push_number(machine, op->number) &&
		       combine(machine, DW_OP_plus);
	case DW_OP_plus:
	case DW_OP_minus:
	case DW_OP_shr:
	case DW_OP_and:
		return combine(machine, op->atom);
	case DW_OP_deref:
		return load(top(machine), machine->pc->image->abi->word);
	case DW_OP_deref_size:
		return load(top(machine), op->number);
	case DW_OP_stack_value:
		machine->is_value = true;
		return true;
	case DW_OP_GNU_parameter_ref:
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		return lose(machine, OPTIMISED_OUT);
	case DW_OP_GNU_uninit:
		return lose(machine,
			    "has no value yet there; try a later line");
	default:
		return false;
	}
}

/* At an entry, what lies above the frame's address is the caller's arguments. */
static bool add_stack_words(struct machine *machine, struct variable *variable,
			    u64 bit, u64 bits)
{
	const struct abi *abi = machine->pc->image->abi;
	u64 offset = top(machine)->addend, word = 8 * abi->word, done;
	int first = abi->convention.has_home_words ?
			    0 :
			    abi->convention.nr_arguments;

	if (!abi->convention.hooks_read_stack || machine->is_value ||
	    offset > UINT16_MAX || offset % abi->word ||
	    variable->role != ROLE_PARAMETER)
		return lose(machine, NOT_AT_ENTRY);
	for (done = 0; done < bits && done < UINT16_MAX; done += word) {
		struct term term = { .piece.bit = bit + done,
				     .piece.bits = min_u64(word, bits - done) };

		append(&term, STK_OP_ARGUMENT, 0,
		       first + offset / abi->word + done / word);
		buf_add(&variable->pieces, &term.piece, sizeof(term.piece));
	}
	return true;
}

static bool add_piece(struct machine *machine, struct variable *variable,
		      u64 bit, u64 bits)
{
	struct term *term = top(machine);

	if (!term)
		return lose(machine, OPTIMISED_OUT);
	if (term->is_frame)
		return add_stack_words(machine, variable, bit, bits);
	if (machine->is_value)
		bits = min_u64(bits, term->piece.nr_ops ?
					     8 * machine->pc->image->abi->word :
					     64);
	term->piece.bit = bit;
	term->piece.bits = bits;
	term->piece.in_memory = !machine->is_value;
	if (!settle(term))
		return false;
	buf_add(&variable->pieces, &term->piece, sizeof(term->piece));
	return true;
}

static void run(const struct machine *fresh, const Dwarf_Op *ops, size_t count,
		struct variable *variable)
{
	u64 size = 8 * type_shape(&variable->type).size, bit = 0;
	size_t i = 0;

	do {
		struct machine machine = *fresh;
		u64 bits = size;
		bool ok = true;

		for (; i < count && ops[i].atom != DW_OP_piece &&
		       ops[i].atom != DW_OP_bit_piece;
		     i++)
			ok = ok && step(&machine, &ops[i]);
		if (i < count && ops[i].atom == DW_OP_piece) {
			bits = 8 * ops[i].number;
		} else if (i < count) {
			bits = ops[i].number;
			ok = ok && !ops[i].number2;
		}
		if (!ok || !add_piece(&machine, variable, bit, bits))
			variable->lost = machine.lost ?: TOO_HARD;
		bit += bits;
	} while (++i < count);
	if (bit < size && !variable->lost)
		variable->lost = OPTIMISED_OUT;
}

static bool place_constant(struct machine *machine, struct variable *variable)
{
	Dwarf_Block block;
	Dwarf_Word number;

	machine->is_value = true;
	if (!dwarf_formudata(machine->attribute, &number))
		push_number(machine, number);
	else if (!dwarf_formblock(machine->attribute, &block))
		push_block(machine, &block);
	return add_piece(machine, variable, 0, 64);
}

void location_place(const struct frame_pc *pc, Dwarf_Die *die,
		    struct variable *variable)
{
	Dwarf_Attribute attribute;
	struct machine machine = { .pc = pc, .attribute = &attribute };
	Dwarf_Op *ops;
	size_t count;

	/* A static variable has its place in the abstract origin. */
	if (dwarf_attr_integrate(die, DW_AT_location, &attribute) &&
	    dwarf_getlocation_addr(&attribute, pc->address, &ops, &count, 1) ==
		    1)
		run(&machine, ops, count, variable);
	else if (!dwarf_attr_integrate(die, DW_AT_const_value, &attribute) ||
		 !place_constant(&machine, variable))
		variable->lost = OPTIMISED_OUT;
}
