// SPDX-License-Identifier: GPL-2.0
/* Reads an expression: a name or "+OFFSET(EXPR)", and then maybe ":TYPE". */
#include <ctype.h>
#include <stdio.h>

#include "expr/operand.h"
#include "util/error.h"
#include "util/parse.h"

#define MAX_NESTING 64
#define WORD_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct type {
	enum value_kind kind;
	unsigned int size; /* 0 if no number's type was given */
};

int scan_fail(const struct scanner *scanner, const char *what)
{
	int column = scanner->at - scanner->text + 1;

	if (!*scanner->at)
		return fail_usage("--%s '%s', column %d, at the end: %s",
				  scanner->option, scanner->text, column, what);
	return fail_usage("--%s '%s', column %d, at '%.12s': %s",
			  scanner->option, scanner->text, column, scanner->at,
			  what);
}

bool scan_take(struct scanner *scanner, const char *token)
{
	while (isspace((u8)*scanner->at))
		scanner->at++;
	if (strncmp(scanner->at, token, strlen(token)))
		return false;
	scanner->at += strlen(token);
	return true;
}

int scan_nest(struct scanner *scanner)
{
	if (++scanner->depth > MAX_NESTING)
		return scan_fail(scanner,
				 "it is nested too deeply; simplify it");
	return 0;
}

static size_t word_length(const char *text)
{
	return strspn(text, WORD_CHARACTERS);
}

static int scan_number(struct scanner *scanner, u64 *number)
{
	char *word __free(pointer) = xstrndup(scanner->at,
					      word_length(scanner->at));
	bool ok = parse_number(word, number);

	scanner->at += ok ? strlen(word) : 0;
	return ok ? 0 : scan_fail(scanner, "expected a number");
}

static int scan_word(struct scanner *scanner, const char *what)
{
	if (!word_length(scanner->at) || isdigit((u8)*scanner->at))
		return scan_fail(scanner, what);
	scanner->at += word_length(scanner->at);
	return 0;
}

static int scan_members(struct scanner *scanner)
{
	int err = 0;
	u64 index;

	while (!err) {
		if (*scanner->at == '.' || !strncmp(scanner->at, "->", 2)) {
			scanner->at += *scanner->at == '.' ? 1 : 2;
			err = scan_word(scanner,
					"expected the name of a member");
		} else if (*scanner->at == '[') {
			scanner->at++;
			err = scan_number(scanner, &index);
			if (!err && *scanner->at != ']')
				return scan_fail(scanner, "expected ']'");
			scanner->at += !err;
		} else {
			break;
		}
	}
	return err;
}

static int scan_name(struct scanner *scanner, struct operand *operand)
{
	const char *start = scanner->at;
	char *path __free(pointer) = NULL;
	int err;

	scanner->at += *start == '$';
	err = scan_word(scanner,
			"expected a name, $argN, $retval or +OFFSET(EXPR)");
	if (err)
		return err;
	err = scan_members(scanner);
	if (err || !scanner->names)
		return err;
	path = xstrndup(start, scanner->at - start);
	return scanner->names->find(scanner->names, path, operand);
}

static const struct stk_op *last_op(const struct operand *operand)
{
	const struct buf *ops = &operand->value.ops;

	return ops->size ? (const struct stk_op *)(ops->data + ops->size) - 1 :
			   NULL;
}

bool operand_sets_string(const struct operand *operand)
{
	const struct stk_op *op = last_op(operand);

	return op &&
	       (op->code == STK_OP_COMM || op->code == STK_OP_FIELD_STRING ||
		op->code == STK_OP_FIELD_DYNAMIC || op->code == STK_OP_STRING);
}

void operand_read_string(struct operand *operand)
{
	struct value *value = &operand->value;
	u16 size = value->kind == VALUE_STRING ?
			   min_u64(value->size, UINT16_MAX) :
			   0;

	if (!operand_sets_string(operand))
		ops_add(&value->ops,
			(struct stk_op){ .code = STK_OP_STRING, .size = size });
	value->kind = VALUE_STRING;
}

static unsigned int word_size(const struct scanner *scanner)
{
	return scanner->names ? scanner->names->word : sizeof(u64);
}

/* If it ends in "+OFFSET()", sets *@pending and leaves the address, but for *@offset. */
static int scan_place(struct scanner *scanner, struct operand *operand,
		      bool *pending, u64 *offset)
{
	const char *start;
	bool is_negative;
	u64 own;
	int err;

	scan_take(scanner, "");
	is_negative = *scanner->at == '-';
	if (!is_negative && *scanner->at != '+')
		return scan_name(scanner, operand);

	/* ftrace needs a 'u' for the task's memory. Here the address tells. */
	scanner->at += 1 + (scanner->at[1] == 'u');
	err = scan_nest(scanner);
	if (err)
		return err;
	err = scan_number(scanner, &own);
	if (err)
		return err;
	if (!scan_take(scanner, "("))
		return scan_fail(scanner, "expected '('");
	start = scanner->at;
	err = scan_place(scanner, operand, pending, offset);
	if (err)
		return err;
	if (!scan_take(scanner, ")"))
		return scan_fail(scanner, "expected ')'");
	if (operand_sets_string(operand)) {
		scanner->at = start;
		return scan_fail(scanner, "that is text, and has no address");
	}
	if (*pending)
		ops_add(&operand->value.ops,
			(struct stk_op){ .code = STK_OP_LOAD,
					 .size = word_size(scanner),
					 .value = *offset });
	*pending = true;
	*offset = is_negative ? -own : own;
	scanner->depth--;
	return 0;
}

static int scan_type(struct scanner *scanner, struct type *type)
{
	static const char letters[] = {
		[VALUE_HEX] = 'x', [VALUE_UNSIGNED] = 'u', [VALUE_SIGNED] = 's'
	};
	size_t length = word_length(scanner->at);
	char name[sizeof("x64")];

	if (scan_take(scanner, "string") || scan_take(scanner, "ustring")) {
		type->kind = VALUE_STRING;
		return 0;
	}
	for (type->kind = VALUE_HEX; type->kind < VALUE_STRING; type->kind++) {
		for (type->size = 1; type->size <= sizeof(u64);
		     type->size *= 2) {
			snprintf(name, sizeof(name), "%c%u",
				 letters[type->kind], type->size * 8 % 100);
			if (length == strlen(name) && scan_take(scanner, name))
				return 0;
		}
	}
	return scan_fail(
		scanner,
		"expected a type: u8 to u64, s8 to s64, x8 to x64, or string");
}

static void read_memory(struct operand *operand, struct type type, u64 offset,
			unsigned int word)
{
	struct value *value = &operand->value;
	bool is_string = type.kind == VALUE_STRING;

	*operand = (struct operand){
		.value = { .ops = value->ops,
			   .kind = type.kind,
			   .size = is_string ? 0 :
				   type.size ?:
					       word },
		.is_untyped = !is_string && !type.size,
	};
	ops_add(&value->ops,
		(struct stk_op){ .code = is_string ? STK_OP_STRING :
						     STK_OP_LOAD,
				 .size = value->size,
				 .value = offset });
	if (type.kind == VALUE_SIGNED)
		ops_cut(&value->ops, type.size, true);
}

/* A register's other bits are whatever the compiler left there. */
static int check_width(struct scanner *scanner, const struct operand *operand,
		       unsigned int size)
{
	const struct value *value = &operand->value;
	char what[96];

	if (!operand->is_register || operand->is_of_pattern ||
	    value->size >= min_u64(size, word_size(scanner)))
		return 0;
	snprintf(
		what, sizeof(what),
		"it is declared with %u bits; leave out the type, or write :%c%u",
		8 * value->size, VALUE_LETTERS[value->kind], 8 * value->size);
	return scan_fail(scanner, what);
}

static void convert(struct operand *operand, struct type type,
		    unsigned int word)
{
	struct value *value = &operand->value;
	bool is_word = (operand->is_untyped || operand->is_register) &&
		       value->size == word;

	/* A word of 32 bits has its sign there, also as an s64. */
	ops_cut(&value->ops,
		is_word ? min_u64(value->size, type.size) : type.size,
		type.kind == VALUE_SIGNED);
	operand->is_guess = operand->is_register && operand->is_untyped &&
			    type.kind == VALUE_SIGNED &&
			    min_u64(value->size, type.size) > sizeof(int);
	value->kind = type.kind;
	value->size = type.size;
	operand->is_untyped = false;
}

int scan_operand(struct scanner *scanner, struct operand *operand)
{
	struct type type = { .kind = VALUE_HEX };
	struct value *value = &operand->value;
	const char *colon;
	bool pending = false;
	u64 offset = 0;
	int err = scan_place(scanner, operand, &pending, &offset);

	colon = scanner->at;
	if (!err && *colon == ':') {
		scanner->at++;
		err = scan_type(scanner, &type);
	}
	if (err)
		return err;

	if (pending) {
		read_memory(operand, type, offset, word_size(scanner));
	} else if (type.kind == VALUE_STRING) {
		operand_read_string(operand);
	} else if (type.size &&
		   (operand_sets_string(operand) ||
		    (value->kind == VALUE_STRING && value->size))) {
		scanner->at = colon;
		return scan_fail(scanner, "that is text; leave out the type");
	} else if (type.size) {
		const char *end = scanner->at;

		scanner->at = colon;
		err = check_width(scanner, operand, type.size);
		if (err)
			return err;
		scanner->at = end;
		convert(operand, type, word_size(scanner));
	}
	return 0;
}

int expr_value(const char *option, const char *text, struct names *names,
	       struct buf *ops, enum value_kind *kind)
{
	struct scanner scanner = {
		.option = option, .text = text, .at = text, .names = names
	};
	struct operand operand = {};
	int err = scan_operand(&scanner, &operand);

	if (!err && scan_take(&scanner, "") && *scanner.at)
		err = scan_fail(
			&scanner,
			"expected the end; give each value its own option");
	*kind = operand.value.kind;
	if (*kind == VALUE_STRING)
		operand_read_string(&operand);
	buf_add(ops, operand.value.ops.data, operand.value.ops.size);
	ops_add(ops, (struct stk_op){ .code = *kind == VALUE_STRING ?
						      STK_OP_PUT_STRING :
						      STK_OP_PUT });
	buf_free(&operand.value.ops);
	return err;
}
