// SPDX-License-Identifier: GPL-2.0
/* The calling conventions of x86-64, arm64 and 32-bit ARM, for integers. */
#include <elf.h>
#include <sys/utsname.h>

#include "arch/abi.h"

#define MAX_WORDS 64 /* that are of use, in a struct passed by value */

static const u8 x86_registers[] = { 5, 4, 1, 2, 8, 9 };

struct layout {
	struct abi abi;
	u64 next; /* word */
	u64 next_on_stack; /* x86-64 goes back to registers that are left over */
	bool is_unsure;
};

struct abi abi_of_kernel(u32 word)
{
	struct abi abi = { EM_NONE, word };
	struct utsname names;

	/* The name alone may be that of a 32-bit personality. */
	if (uname(&names))
		return abi;
	if (strstr(names.machine, "86"))
		abi.machine = word == 8 ? EM_X86_64 : EM_386;
	else if (!strncmp(names.machine, "arm", 3) ||
		 !strcmp(names.machine, "aarch64"))
		abi.machine = word == 8 ? EM_AARCH64 : EM_ARM;
	return abi;
}

static u64 registers_of(struct abi abi)
{
	if (abi.machine == EM_X86_64)
		return ARRAY_SIZE(x86_registers);
	if (abi.machine == EM_AARCH64)
		return 8;
	return abi.machine == EM_ARM ? 4 : 0;
}

int abi_argument_in(struct abi abi, u64 number)
{
	u64 i;

	for (i = 0; i < registers_of(abi); i++) {
		if (number == (abi.machine == EM_X86_64 ? x86_registers[i] : i))
			return i;
	}
	return -1;
}

bool abi_has_register(struct abi abi, u64 number)
{
	return registers_of(abi) &&
	       number < (abi.machine == EM_AARCH64 ? 32 : 16);
}

int abi_first_on_stack(struct abi abi)
{
	return abi.machine == EM_X86_64 ? (int)registers_of(abi) : -1;
}

/* Returns 0 for what has rules of its own: floating point, and packed structs. */
static u64 alignment_of(const struct type *type, int depth)
{
	struct shape shape = type_shape(type);
	const struct member *member;
	struct buf members = {};
	u64 most = 1;

	if (depth == MAX_TYPE_DEPTH || shape.kind == SHAPE_FLOAT ||
	    shape.is_opaque)
		return 0;
	if (shape.kind == SHAPE_ARRAY)
		return alignment_of(&shape.inner, depth + 1);
	if (!shape_has_members(&shape))
		return shape.size;

	type_members(&shape, &members);
	buf_for_each(member, &members) {
		u64 own = alignment_of(&member->type, depth + 1);

		if (!own || (!member->bits && member->bit / 8 % own)) {
			most = 0;
			break;
		}
		most = max_u64(most, own);
	}
	buf_free(&members);
	return most && shape.size % most ? 0 : most;
}

static void add_piece(struct variable *variable, u64 bit, u64 bits,
		      bool in_memory, struct stk_op op)
{
	struct piece piece = { bit, bits, in_memory, 1, { op } };

	buf_add(&variable->pieces, &piece, sizeof(piece));
}

static struct stk_op argument(u64 word)
{
	return (struct stk_op){ .code = STK_OP_ARGUMENT, .value = word };
}

/* Returns the first of @count words. */
static u64 take_words(struct layout *layout, u64 count, bool in_pair)
{
	u64 *next = &layout->next, registers = registers_of(layout->abi);

	if (layout->abi.machine == EM_X86_64) {
		if (count > 2 || *next + count > registers)
			next = &layout->next_on_stack;
		else
			in_pair = false;
	}
	if (in_pair)
		*next = ALIGN(*next, 2);
	/* Only 32-bit ARM splits a value between registers and the stack. */
	if (layout->abi.machine == EM_AARCH64 && *next + count > registers)
		*next = max_u64(*next, registers);
	*next += count;
	return *next - count;
}

static void place_parameter(struct layout *layout, struct variable *variable)
{
	u64 size = type_shape(&variable->type).size, word = layout->abi.word;
	u64 alignment = alignment_of(&variable->type, 0), first, i;
	u64 count = ALIGN(size, word) / word;
	bool by_address = layout->abi.machine == EM_AARCH64 && count > 2;

	layout->is_unsure |= !alignment;
	if (layout->is_unsure) {
		variable->lost =
			"is passed by rules that stkctl does not know; use $argN";
		return;
	}
	if (by_address)
		count = 1;
	first = take_words(layout, count, !by_address && alignment > word);

	for (i = 0; i < count && i < MAX_WORDS; i++) {
		if (first + i >= registers_of(layout->abi) &&
		    abi_first_on_stack(layout->abi) < 0) {
			variable->lost =
				"is passed on the stack, which a hook at the entry can't read here; trace a line, as FILE:LINE";
			return;
		}
		add_piece(variable, 8 * word * i,
			  8 * (by_address ? size : word), by_address,
			  argument(first + i));
	}
	if (count == 1 && !by_address)
		variable->argument = first + 1;
}

static void place_result(struct layout *layout, struct variable *result,
			 bool is_return)
{
	struct shape shape = type_shape(&result->type);
	u64 word = layout->abi.word;
	u64 most = layout->abi.machine == EM_ARM ? word : 2 * word;
	bool in_memory = shape_has_members(&shape) && shape.size > most;
	bool is_odd = shape.size && !alignment_of(&result->type, 0);

	/* The caller says where, in a first argument; arm64 has a register for it. */
	if (in_memory && layout->abi.machine != EM_AARCH64)
		layout->next++;
	else if (is_odd && shape_has_members(&shape))
		layout->is_unsure |= layout->abi.machine == EM_X86_64;

	if (!is_return)
		result->lost = "is known only at a return; trace r:FUNCTION";
	else if (in_memory || is_odd)
		result->lost =
			"is not returned in a general register; trace a line of the caller";
	else
		add_piece(result, 0, 8 * word, false,
			  (struct stk_op){ .code = STK_OP_RETVAL });
}

void abi_place(struct abi abi, const struct spot *spot, struct buf *variables)
{
	struct layout layout = { abi, 0, registers_of(abi),
				 !registers_of(abi) };
	struct variable *variable = (void *)variables->data;
	struct variable *result = variable + buf_count(variables, *variable) -
				  1;

	place_result(&layout, result, spot->is_return);
	for (; variable < result; variable++) {
		if (spot->is_return)
			variable->lost =
				"is gone when the function returns; trace its entry too";
		else
			place_parameter(&layout, variable);
	}
}
