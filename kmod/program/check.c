// SPDX-License-Identifier: GPL-2.0
/* Accepts only programs that end, and that stay inside their own memory. */

#include <linux/log2.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "core/attr.h"
#include "core/glob.h"
#include "program/program.h"

#define STK_MAX_ARGUMENTS 32

/* What an operation may have besides its code. */
#define STK_HAS_VALUE BIT(8)
#define STK_HAS_SIZE BIT(9)
#define STK_IS_TEST (BIT(10) | STK_HAS_VALUE | STK_OP_F_NOT)
#define STK_IS_KNOWN BIT(11)

static const u16 stk_op_traits[] = {
	[STK_OP_CONSTANT] = STK_HAS_VALUE,
	[STK_OP_ARGUMENT] = STK_HAS_VALUE,
	[STK_OP_REGISTER] = STK_HAS_VALUE,
	[STK_OP_RETVAL] = STK_IS_KNOWN,
	[STK_OP_CPU] = STK_IS_KNOWN,
	[STK_OP_TID] = STK_IS_KNOWN,
	[STK_OP_COMM] = STK_IS_KNOWN,
	[STK_OP_FIELD] = STK_HAS_VALUE | STK_HAS_SIZE,
	[STK_OP_FIELD_STRING] = STK_HAS_VALUE | STK_HAS_SIZE,
	[STK_OP_FIELD_DYNAMIC] = STK_HAS_VALUE | STK_OP_F_RELATIVE,
	[STK_OP_ADD] = STK_HAS_VALUE,
	[STK_OP_LOAD] = STK_HAS_VALUE | STK_HAS_SIZE,
	[STK_OP_BITS] = STK_HAS_VALUE | STK_HAS_SIZE | STK_OP_F_SIGNED,
	[STK_OP_STRING] = STK_HAS_VALUE | STK_HAS_SIZE,
	[STK_OP_LESS] = STK_IS_TEST | STK_OP_F_SIGNED,
	[STK_OP_GREATER] = STK_IS_TEST | STK_OP_F_SIGNED,
	[STK_OP_EQUAL] = STK_IS_TEST,
	[STK_OP_ANY_BIT] = STK_IS_TEST,
	[STK_OP_SAME] = STK_IS_TEST,
	[STK_OP_MATCH] = STK_IS_TEST,
	[STK_OP_REJECT] = STK_IS_KNOWN,
	[STK_OP_NO_STACK] = STK_IS_KNOWN,
	[STK_OP_PUT] = STK_IS_KNOWN,
	[STK_OP_PUT_STRING] = STK_IS_KNOWN,
	[STK_OP_CURRENT] = STK_IS_KNOWN,
	[STK_OP_JIFFIES] = STK_IS_KNOWN,
	[STK_OP_DURATION] = STK_IS_KNOWN,
	[STK_OP_SAVED] = STK_HAS_VALUE,
	[STK_OP_BIG_ENDIAN] = STK_HAS_SIZE,
	[STK_OP_BYTES] = STK_HAS_VALUE | STK_HAS_SIZE,
};

/* @left operations follow it. */
static bool stk_op_has_form(const struct stk_op *op, unsigned int left)
{
	u16 traits = op->code < ARRAY_SIZE(stk_op_traits) ?
			     stk_op_traits[op->code] :
			     0;

	if ((traits & STK_IS_TEST) != STK_IS_TEST)
		left = 0;
	return traits && !(op->flags & ~traits) &&
	       (traits & STK_HAS_VALUE || !op->value) &&
	       (traits & STK_HAS_SIZE || !op->size) && op->yes <= left &&
	       op->no <= left;
}

static bool stk_op_is_in_range(const struct stk_op *op, size_t constants,
			       bool is_filter)
{
	bool is_word = is_power_of_2(op->size) && op->size <= sizeof(u64);

	switch (op->code) {
	case STK_OP_ARGUMENT:
	case STK_OP_REGISTER:
		return op->value < STK_MAX_ARGUMENTS;
	case STK_OP_FIELD:
		return is_word && op->value < STK_MAX_RAW;
	case STK_OP_FIELD_STRING:
	case STK_OP_FIELD_DYNAMIC:
		return op->value < STK_MAX_RAW;
	case STK_OP_LOAD:
	case STK_OP_BIG_ENDIAN:
		return is_word;
	case STK_OP_BYTES:
		return op->size <= STK_MAX_BYTES;
	case STK_OP_BITS:
		return op->size && op->value < 64 && op->value + op->size <= 64;
	case STK_OP_SAME:
	case STK_OP_MATCH:
		return op->value < constants;
	case STK_OP_REJECT:
		return is_filter;
	case STK_OP_NO_STACK ... STK_OP_PUT_STRING:
		return !is_filter;
	default:
		return true;
	}
}

static int stk_program_check(struct stk_program *program, size_t constants,
			     bool is_filter, struct netlink_ext_ack *extack)
{
	unsigned int i, values = 0;
	size_t wildcards = 0;

	for (i = 0; i < program->count; i++) {
		struct stk_op *op = &program->ops[i];

		if (!stk_op_has_form(op, program->count - i - 1) ||
		    !stk_op_is_in_range(op, constants, is_filter))
			return stk_refuse(
				extack, -EINVAL,
				"a program has an operation that is unknown, out of place or out of range");
		if (op->code == STK_OP_PUT || op->code == STK_OP_PUT_STRING) {
			values++;
			program->saved_size += sizeof(struct stk_header) +
					       (op->code == STK_OP_PUT ?
							sizeof(u64) :
							STK_MAX_SAVED_STRING);
		}
		program->is_timed |= op->code == STK_OP_DURATION;
		program->needs_return |= program->is_timed ||
					 op->code == STK_OP_RETVAL;
		if (op->code == STK_OP_ARGUMENT)
			op->size = stk_arch_argument_index(op->value) + 1;
		program->reads |=
			op->code == STK_OP_LOAD || op->code == STK_OP_STRING ||
			op->code == STK_OP_BYTES ||
			(op->code == STK_OP_ARGUMENT && op->value > 3);
		if (op->code == STK_OP_MATCH)
			wildcards +=
				stk_glob_cost(program->constants + op->value);
		if (wildcards > STK_MAX_WILDCARDS)
			return stk_refuse(
				extack, -E2BIG,
				"a test's wildcards would take too long; use fewer or shorter ones, and close each [");
	}
	program->is_slow = program->reads || constants;
	if (values > STK_MAX_VALUES)
		return stk_refuse(extack, -E2BIG,
				  "a program takes more than " __stringify(
					  STK_MAX_VALUES) " values");
	return 0;
}

int stk_program_init(struct stk_program *program, const struct nlattr *ops,
		     const struct nlattr *constants, bool is_filter,
		     struct netlink_ext_ack *extack)
{
	size_t size = constants ? nla_len(constants) : 0;
	int count;

	if (!ops)
		return 0;
	count = stk_attr_count(ops, sizeof(*program->ops), STK_MAX_OPS, extack);
	if (count < 0)
		return count;
	if (size > STK_MAX_CONSTANTS ||
	    (size && ((char *)nla_data(constants))[size - 1]))
		return stk_refuse_attr(
			extack, -EINVAL, constants,
			"the constants are too long, or lack their last NUL");

	program->ops = kmemdup(nla_data(ops), nla_len(ops), GFP_KERNEL);
	if (size)
		program->constants = kmemdup(nla_data(constants), size,
					     GFP_KERNEL);
	if (!program->ops || (size && !program->constants))
		return -ENOMEM;
	program->count = count;
	return stk_program_check(program, size, is_filter, extack);
}

void stk_program_destroy(struct stk_program *program)
{
	kfree(program->constants);
	kfree(program->ops);
}
