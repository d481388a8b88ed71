// SPDX-License-Identifier: GPL-2.0
/* The module's parsers, unchanged, with what they call. */
#include "fuzz/lib/module.h"

#include "fuzz/lib/fuzz.h"

static char *skip_spaces(char *text)
{
	while (isspace((u8)*text))
		text++;
	return text;
}

static int kstrtouint(const char *text, unsigned int base, unsigned int *value)
{
	unsigned long long number;
	char *end;

	text += *text == '+';
	number = strtoull(text, &end, base);
	if (!isdigit((u8)*text) || end[*end == '\n'] || number > UINT_MAX)
		return -EINVAL;
	*value = number;
	return 0;
}

__printf(3, 0) static int vscnprintf(char *to, size_t size, const char *format,
				     va_list args)
{
	return min_u64(vsnprintf(to, size, format, args), sub_u64(size, 1));
}

static int stk_attr_count(const struct nlattr *attribute, size_t size,
			  size_t most, struct netlink_ext_ack *ack)
{
	if (attribute->size && attribute->size % size == 0 &&
	    attribute->size / size <= most)
		return attribute->size / size;
	ack->message = "an array has a bad length";
	return -EINVAL;
}

static void stk_collect_who(struct stk_who *who, void *task, u32 what, void *ns)
{
	*who = (struct stk_who){ .tid = 1, .comm = "fifteen-letters" };
}

/* The kernel is built without this warning. */
#pragma GCC diagnostic ignored "-Wsign-compare"

#include "app/format.c"
#include "app/layout.c"
#include "core/glob.c"
#include "program/check.c"
#include "program/run.c"

/* These stand in for program/read.c. An odd address faults, and others set a length. */
bool stk_read_number(u64 address, unsigned int size, u64 *value)
{
	fuzz_require(is_power_of_2(size) && size <= sizeof(*value));
	*value = address / 2;
	return address % 2 == 0;
}

bool stk_read_register(const struct stk_origin *origin, const struct stk_op *op,
		       u64 *value)
{
	return stk_read_number(op->value, sizeof(*value), value);
}

bool stk_read_field(const struct stk_origin *origin, u64 offset,
		    unsigned int size, u64 *value)
{
	if (offset + size > origin->raw_size)
		return false;
	*value = 0;
	memcpy(value, origin->raw + offset, size);
	return true;
}

void stk_string_set(struct stk_string *string, const char *text,
		    unsigned int size)
{
	string->length = strnlen(text, min_u64(size, STK_MAX_STRING - 1));
	string->cut = string->length == STK_MAX_STRING - 1;
	memcpy(string->text, text, string->length);
	string->text[string->length] = '\0';
}

bool stk_read_field_string(const struct stk_origin *origin,
			   const struct stk_op *op, struct stk_string *string)
{
	if (op->value + op->size > origin->raw_size)
		return false;
	stk_string_set(string, (const char *)origin->raw + op->value, op->size);
	return true;
}

bool stk_read_string(u64 address, unsigned int size, struct stk_string *string)
{
	static char text[STK_MAX_STRING];

	stk_string_set(string, memset(text, 'a', sizeof(text)),
		       size ?: address);
	return address % 2 == 0;
}

const char *module_try_program(const struct nlattr *ops,
			       const struct nlattr *constants, bool is_filter,
			       const u8 *raw, size_t raw_size)
{
	static const unsigned long regs[NR_ARGUMENT_REGISTERS] = { 0, 1, -2 };
	struct stk_origin origin = { STK_AT_ENTRY, regs, raw, raw_size, NULL };
	struct netlink_ext_ack ack = {};
	struct stk_program program = {};

	if (!stk_program_init(&program, ops, constants, is_filter, &ack)) {
		size_t rooms = 1;
		struct stk_run run = { .origin = &origin };
		void *out;

		for (unsigned int i = 0; i < program.count; i++)
			rooms += program.ops[i].code >= STK_OP_PUT;
		out = xzalloc(rooms * STK_VALUE_ROOM);
		run.out = out;
		stk_program_run(&program, &run);
		free(out);
	}
	stk_program_destroy(&program);
	return ack.message;
}
