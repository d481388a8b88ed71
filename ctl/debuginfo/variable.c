// SPDX-License-Identifier: GPL-2.0
/* Finds a function's parameters and result from their types and the calling convention. */
#include "debuginfo/variable.h"

#define MAX_WORDS 64 /* that are of use, in a struct passed by value */

/* Returns 0 for what has rules of its own: floating point, and packed structs. */
static u64 alignment_of(const struct type *type, int depth)
{
	struct shape shape = type_shape(type);
	const struct member *member;
	struct buf __free(buf) members = {};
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

		if (!own || (!member->bits && member->bit / 8 % own))
			return 0;
		most = max_u64(most, own);
	}
	return shape.size % most ? 0 : most;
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

static void place_parameter(struct abi_layout *layout,
			    struct variable *variable)
{
	struct abi_value value = { .size = type_shape(&variable->type).size,
				   .alignment = alignment_of(&variable->type,
							     0) };
	const struct convention *rules = &layout->abi->convention;
	u64 word = layout->abi->word, i;
	struct abi_words words;

	if (!abi_place_parameter(layout, value, &words)) {
		variable->lost =
			"is passed by rules that stkctl does not know; use $argN";
		return;
	}
	for (i = 0; i < words.count && i < MAX_WORDS; i++) {
		if (words.first + i >= rules->nr_arguments &&
		    !rules->hooks_read_stack) {
			variable->lost =
				"is passed on the stack, which a hook at the entry can't read here; trace a line, as FILE:LINE";
			return;
		}
		add_piece(variable, 8 * word * i,
			  8 * (words.by_address ? value.size : word),
			  words.by_address, argument(words.first + i));
	}
	if (words.count == 1 && !words.by_address)
		variable->argument = words.first + 1;
}

static void place_result(struct abi_layout *layout, const struct abi *abi,
			 struct variable *result, bool is_return)
{
	struct shape shape = type_shape(&result->type);
	struct abi_value value = { shape.size,
				   shape.size ? alignment_of(&result->type, 0) :
						0,
				   shape_has_members(&shape) };
	bool in_register = abi_place_result(layout, abi, value);

	if (!is_return)
		result->lost = "is known only at a return; trace r:FUNCTION";
	else if (!in_register)
		result->lost =
			"is not returned in a general register; trace a line of the caller";
	else
		add_piece(result, 0, 8 * (u64)abi->word, false,
			  (struct stk_op){ .code = STK_OP_RETVAL });
}

void variables_place(const struct abi *abi, const struct spot *spot,
		     struct buf *variables)
{
	struct variable *variable = (void *)variables->data;
	struct variable *result = variable + buf_count(variables, *variable) -
				  1;
	struct abi_layout layout;

	place_result(&layout, abi, result, spot->is_return);
	for (; variable < result; variable++) {
		if (spot->is_return)
			variable->lost = "is gone when the function returns";
		else
			place_parameter(&layout, variable);
	}
}
