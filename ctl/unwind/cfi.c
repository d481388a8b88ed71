// SPDX-License-Identifier: GPL-2.0
/* Turns libdw's call frame information into a rule, and follows it. */
#include <dwarf.h>

#include "unwind/unwind.h"

#define MAX_OPERATIONS 64
#define CFA NR_REGS

enum how {
	HOW_AT_OFFSET, /* saved at the CFA plus @offset */
	HOW_FROM_REGISTER, /* it is register @base plus @offset */
	HOW_EXPRESSION, /* @count operations follow */
};

/* A rule's program: one of these for the CFA, then one for each changed register. */
struct location {
	s64 offset;
	u16 reg, base, how, count;
};

struct operation {
	u64 atom, first, second;
};

static bool add_location(struct rule *rule, unsigned int reg,
			 const Dwarf_Op *ops, size_t count)
{
	struct location location = { .reg = reg };
	size_t i;

	if (!count || count > MAX_OPERATIONS)
		return false;
	if (count == 1 &&
	    ops->atom == (reg == CFA ? DW_OP_bregx : DW_OP_regx)) {
		location.how = HOW_FROM_REGISTER;
		location.base = min_u64(ops->number, UINT16_MAX);
		location.offset = reg == CFA ? ops->number2 : 0;
	} else if (reg != CFA && ops->atom == DW_OP_call_frame_cfa &&
		   (count == 1 ||
		    (count == 2 && ops[1].atom == DW_OP_plus_uconst))) {
		location.how = HOW_AT_OFFSET;
		location.offset = count == 2 ? ops[1].number : 0;
	} else {
		location.how = HOW_EXPRESSION;
		location.count = count;
	}
	if (location.how != (reg == CFA ? HOW_FROM_REGISTER : HOW_AT_OFFSET))
		rule->is_intricate = true;
	buf_add(&rule->program, &location, sizeof(location));
	for (i = 0; i < location.count; i++) {
		struct operation op = { ops[i].atom, ops[i].number,
					ops[i].number2 };

		buf_add(&rule->program, &op, sizeof(op));
	}
	return true;
}

void cfi_begin(struct rule *rule, unsigned int base, s64 offset,
	       unsigned int link)
{
	struct location location = { offset, CFA, base,
				     .how = HOW_FROM_REGISTER };

	rule->kind = RULE_DWARF;
	rule->number = link;
	buf_add(&rule->program, &location, sizeof(location));
}

void cfi_add_saved(struct rule *rule, unsigned int reg, s64 offset)
{
	struct location location = { offset, reg, .how = HOW_AT_OFFSET };

	buf_add(&rule->program, &location, sizeof(location));
}

/* Every step sets the stack pointer to the CFA. */
static bool is_default(int reg, int sp, const Dwarf_Op *ops, size_t count)
{
	return reg == sp && count == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
	       ops[1].atom == DW_OP_stack_value;
}

static bool compile(struct rule *rule, Dwarf_Frame *frame,
		    const struct abi *abi)
{
	int link = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal), reg;
	Dwarf_Op room[3], *ops;
	size_t count;

	if (link < 0 || link >= NR_REGS ||
	    dwarf_frame_cfa(frame, &ops, &count) ||
	    !add_location(rule, CFA, ops, count))
		return false;
	rule->kind = RULE_DWARF;
	rule->number = link;

	for (reg = 0; reg < abi->nr_regs; reg++) {
		if (dwarf_frame_register(frame, reg, room, &ops, &count))
			return false;
		/* libdw also calls some registers undefined that are merely unchanged. */
		if (!count && ops && reg == link)
			rule->kind = RULE_OUTERMOST;
		if (count && !is_default(reg, abi->sp, ops, count) &&
		    !add_location(rule, reg, ops, count))
			return false;
	}
	return true;
}

static bool find_in(struct rule *rule, Dwarf_CFI *cfi, u64 address,
		    const struct abi *abi)
{
	Dwarf_Frame *frame __free(pointer) = NULL;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return false;
	if (compile(rule, frame, abi))
		return true;
	buf_free(&rule->program);
	memset(rule, 0, sizeof(*rule));
	return false;
}

bool cfi_find(struct rule *rule, const struct abi *abi, struct object *object,
	      u64 address)
{
	if (!object->cfi_tried)
		object->eh_frame = dwarf_getcfi_elf(object->file.elf);
	object->cfi_tried = true;
	return find_in(rule, object->eh_frame, address, abi) ||
	       find_in(rule, dwarf_getcfi(object_dwarf(object)), address, abi);
}

struct machine {
	struct unwinder *unwinder;
	u64 cfa;
	u64 stack[MAX_OPERATIONS];
	size_t depth;
	bool is_value;
};

static bool push(struct machine *machine, u64 value)
{
	machine->stack[machine->depth++] = value;
	return true;
}

static bool push_register(struct machine *machine, u64 reg, u64 offset)
{
	struct unwinder *unwinder = machine->unwinder;
	u64 value = unwinder->pc;

	return (reg == unwinder->abi->pc ||
		unwind_get(unwinder, &unwinder->regs, min_u64(reg, NR_REGS),
			   &value)) &&
	       push(machine, value + offset);
}

static bool combine(u64 atom, u64 *a, u64 b)
{
	switch (atom) {
	case DW_OP_plus:
		*a += b;
		return true;
	case DW_OP_minus:
		*a -= b;
		return true;
	case DW_OP_mul:
		*a *= b;
		return true;
	case DW_OP_and:
		*a &= b;
		return true;
	case DW_OP_or:
		*a |= b;
		return true;
	case DW_OP_shl:
		*a <<= b % 64;
		return true;
	case DW_OP_shr:
		*a >>= b % 64;
		return true;
	case DW_OP_ge:
		*a = (s64)*a >= (s64)b;
		return true;
	case DW_OP_lt:
		*a = (s64)*a < (s64)b;
		return true;
	default:
		return false;
	}
}

/* What compilers and glibc's assembly use. There are no branches, so it ends. */
static bool operate(struct machine *machine, const struct operation *op)
{
	u64 *top;

	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return push(machine, op->atom - DW_OP_lit0);
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return push(machine, op->first);
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return push_register(machine, op->atom - DW_OP_breg0,
				     op->first);
	if (op->atom == DW_OP_bregx)
		return push_register(machine, op->first, op->second);
	if (op->atom == DW_OP_call_frame_cfa)
		return push(machine, machine->cfa);
	if (!machine->depth)
		return false;

	top = &machine->stack[machine->depth - 1];
	switch (op->atom) {
	case DW_OP_deref:
		return unwind_load(machine->unwinder, *top, top);
	case DW_OP_plus_uconst:
		*top += op->first;
		return true;
	case DW_OP_dup:
		return push(machine, *top);
	case DW_OP_drop:
		machine->depth--;
		return true;
	case DW_OP_stack_value:
		machine->is_value = true;
		return true;
	default:
		return --machine->depth && combine(op->atom, top - 1, *top);
	}
}

/* Sets @machine->is_value unless the result is where the register was saved. */
static bool evaluate(struct machine *machine, const struct location *location,
		     u64 *result)
{
	const struct operation *op = (const void *)(location + 1);
	size_t i;

	machine->is_value = location->how == HOW_FROM_REGISTER;
	machine->depth = 0;
	if (location->how == HOW_AT_OFFSET)
		push(machine, machine->cfa + location->offset);
	else if (location->how == HOW_FROM_REGISTER)
		push_register(machine, location->base, location->offset);
	for (i = 0; i < location->count; i++) {
		if (!operate(machine, op++))
			return false;
	}
	if (!machine->depth)
		return false;
	*result = machine->stack[machine->depth - 1];
	if (machine->unwinder->abi->word == sizeof(u32))
		*result = (u32)*result;
	return true;
}

static const struct location *next_location(const struct location *location)
{
	return (const void *)((const struct operation *)(location + 1) +
			      location->count);
}

/* Nearly every rule: no register's place depends on another register. */
static bool step_plain(struct unwinder *unwinder, const struct rule *rule)
{
	const struct location *location = (const void *)rule->program.data;
	const void *end = rule->program.data + rule->program.size;
	u64 mask = unwinder->abi->word == sizeof(u32) ? UINT32_MAX : UINT64_MAX;
	struct regs *regs = &unwinder->regs;
	u32 saved = 0;
	u64 cfa;

	if (location->base == unwinder->abi->pc)
		cfa = unwinder->pc;
	else if (!unwind_get(unwinder, regs, location->base, &cfa))
		return false;
	cfa = (cfa + location->offset) & mask;
	regs_set(regs, unwinder->abi->sp, cfa, false);
	for (location++; (void *)location < end; location++) {
		regs->values[location->reg] = (cfa + location->offset) & mask;
		saved |= 1U << location->reg;
	}
	regs->known |= saved;
	regs->saved |= saved;
	return true;
}

static bool step_intricate(struct unwinder *unwinder, const struct rule *rule)
{
	const struct location *location = (const void *)rule->program.data;
	const void *end = rule->program.data + rule->program.size;
	struct regs caller = unwinder->regs;
	struct machine machine;
	u64 value;

	machine.unwinder = unwinder;
	machine.cfa = 0;
	if (!evaluate(&machine, location, &value))
		return false;
	machine.cfa = value;
	regs_set(&caller, unwinder->abi->sp, machine.cfa, false);

	while ((void *)(location = next_location(location)) < end) {
		if (evaluate(&machine, location, &value))
			regs_set(&caller, location->reg, value,
				 !machine.is_value);
		else
			caller.known &= ~(1U << location->reg);
	}
	unwinder->regs = caller;
	return true;
}

bool cfi_step(struct unwinder *unwinder, const struct rule *rule)
{
	if (!(rule->is_intricate ? step_intricate(unwinder, rule) :
				   step_plain(unwinder, rule)) ||
	    !unwind_get(unwinder, &unwinder->regs, rule->number, &unwinder->pc))
		return false;
	/* The call has overwritten it, so it must not be taken for the next caller. */
	if (!rule->is_signal)
		unwinder->regs.known &= ~(1U << rule->number);
	return true;
}
