// SPDX-License-Identifier: GPL-2.0
/* Reads an expression: a name, a cast or "+OFFSET(EXPR)", and then maybe ":TYPE". */
#include <ctype.h>
#include <stdio.h>

#include "expr/operand.h"
#include "util/error.h"
#include "util/parse.h"

#define MAX_NESTING 64

struct type {
	enum value_kind kind;
	unsigned int size; /* 0 if no number's type was given */
	bool is_big_endian;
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

int scan_blame(const struct scanner *scanner, const char *start, int err)
{
	if (err)
		error_set("--%s '%s', column %d: %s", scanner->option,
			  scanner->text, (int)(start - scanner->text) + 1,
			  error_message());
	return err;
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

/* For what has just been read. */
static enum value_wanted wanted_of(const struct scanner *scanner,
				   bool is_address)
{
	if (is_address)
		return WANT_ADDRESS;
	return strncmp(scanner->at, ":ipv6", strlen(":ipv6")) ? WANT_VALUE :
								WANT_BYTES;
}

static int scan_name(struct scanner *scanner, struct operand *operand,
		     bool is_address)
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
	operand->value.wanted = wanted_of(scanner, is_address);
	err = scanner->names->find(scanner->names, path, operand);
	return scan_blame(scanner, start, err);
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
		op->code == STK_OP_FIELD_DYNAMIC || op->code == STK_OP_STRING ||
		op->code == STK_OP_BYTES);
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
	if (value->kind != VALUE_IPV6)
		value->kind = VALUE_STRING;
}

/* How far an expression has been read. */
struct partial {
	struct operand *operand;
	/* It ends in "+OFFSET()", and the operations leave the address, but for that offset. */
	bool is_pending;
	u64 offset;
	struct cast cast; /* yet to be applied, unless its text is NULL */
};

static int scan_place(struct scanner *scanner, struct partial *partial);

/* Makes the operations leave the value in A. */
static int settle(struct scanner *scanner, struct partial *partial,
		  bool is_address)
{
	struct cast cast = partial->cast;

	if (partial->is_pending)
		ops_add(&partial->operand->value.ops,
			(struct stk_op){ .code = STK_OP_LOAD,
					 .size = scan_word_size(scanner),
					 .value = partial->offset });
	partial->is_pending = false;
	partial->cast.text = NULL;
	if (!cast.text)
		return 0;
	cast.end = scanner->at;
	cast.members = cast.members ?: cast.end;
	return operand_cast(scanner, partial->operand, &cast,
			    wanted_of(scanner, is_address));
}

static int scan_address(struct scanner *scanner, struct operand *operand)
{
	struct stk_op op = { .code = STK_OP_CONSTANT };
	int err = scan_number(scanner, &op.value);

	ops_add(&operand->value.ops, op);
	operand->is_early = scanner->names && scanner->names->is_root;
	return err;
}

/* What is cast, or read at an offset. Only there is a number of any use. */
static int scan_inner(struct scanner *scanner, struct partial *partial)
{
	int err;

	scan_take(scanner, "");
	if (isdigit((u8)*scanner->at))
		return scan_address(scanner, partial->operand);
	err = scan_place(scanner, partial);
	if (err)
		return err;
	return settle(scanner, partial, false);
}

static int scan_parentheses(struct scanner *scanner, struct partial *partial,
			    bool is_address)
{
	const char *start = scanner->at;
	struct cast cast;
	int err;

	if (!is_address && scan_is_at_cast(scanner)) {
		scanner->has_cast = true;
		err = scan_cast(scanner, &cast);
		if (!err)
			err = scan_inner(scanner, partial);
		partial->cast = cast;
		return err;
	}
	scanner->at++;
	err = scan_place(scanner, partial);
	if (err)
		return err;
	if (!scan_take(scanner, ")"))
		return scan_fail(scanner, "expected ')'");
	if (!partial->cast.text)
		return is_address ?
			       scan_fail(
				       scanner,
				       "& goes before a name, or a member after a cast") :
			       0;
	partial->cast.text = start;
	partial->cast.members = scanner->at;
	err = scan_members(scanner);
	if (err)
		return err;
	return settle(scanner, partial, is_address);
}

static int scan_offset(struct scanner *scanner, struct partial *partial)
{
	bool is_negative = *scanner->at == '-';
	const char *start;
	u64 own;
	int err;

	/* ftrace needs a 'u' for the task's memory. Here the address tells. */
	scanner->at += 1 + (scanner->at[1] == 'u');
	err = scan_number(scanner, &own);
	if (err)
		return err;
	if (!scan_take(scanner, "("))
		return scan_fail(scanner, "expected '('");
	start = scanner->at;
	err = scan_inner(scanner, partial);
	if (err)
		return err;
	if (!scan_take(scanner, ")"))
		return scan_fail(scanner, "expected ')'");
	if (operand_sets_string(partial->operand)) {
		scanner->at = start;
		return scan_fail(scanner, "that is text, and has no address");
	}
	partial->is_pending = true;
	partial->offset = is_negative ? -own : own;
	return 0;
}

static int scan_place(struct scanner *scanner, struct partial *partial)
{
	bool is_address = scan_take(scanner, "&");
	int err;

	if (*scanner->at != '(' &&
	    (is_address || (*scanner->at != '-' && *scanner->at != '+')))
		return scan_name(scanner, partial->operand, is_address);
	err = scan_nest(scanner);
	if (err)
		return err;
	if (*scanner->at == '(')
		err = scan_parentheses(scanner, partial, is_address);
	else
		err = scan_offset(scanner, partial);
	scanner->depth--;
	return err;
}

static int scan_type(struct scanner *scanner, struct type *type)
{
	static const char letters[] = {
		[VALUE_HEX] = 'x', [VALUE_UNSIGNED] = 'u', [VALUE_SIGNED] = 's'
	};
	const struct {
		const char *name;
		struct type type;
	} others[] = {
		{ "string", { .kind = VALUE_STRING } },
		{ "ustring", { .kind = VALUE_STRING } },
		{ "be16", { VALUE_UNSIGNED, sizeof(u16), true } },
		{ "be32", { VALUE_UNSIGNED, sizeof(u32), true } },
		{ "be64", { VALUE_UNSIGNED, sizeof(u64), true } },
		{ "ipv4", { VALUE_IPV4, sizeof(u32), true } },
		{ "ipv6", { .kind = VALUE_IPV6 } },
		{ "symbol", { VALUE_SYMBOL, scan_word_size(scanner), false } },
	};
	size_t length = word_length(scanner->at), i;
	char name[sizeof("x64")];

	for (i = 0; i < ARRAY_SIZE(others); i++) {
		*type = others[i].type;
		if (scan_take(scanner, others[i].name))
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
		"expected a type: u8 to u64, s8 to s64, x8 to x64, be16 to be64, string, ipv4, ipv6 or symbol");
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
		.is_early = operand->is_early,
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
	    value->size >= min_u64(size, scan_word_size(scanner)))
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
	value->enumerators = NULL;
	operand->is_untyped = false;
	operand->is_time = false;
}

int scan_operand(struct scanner *scanner, struct operand *operand)
{
	struct type type = { .kind = VALUE_HEX };
	struct value *value = &operand->value;
	const char *colon;
	struct partial partial = { .operand = operand };
	int err = scan_place(scanner, &partial);

	if (!err && partial.cast.text)
		err = settle(scanner, &partial, false);
	colon = scanner->at;
	if (!err && *colon == ':') {
		scanner->at++;
		err = scan_type(scanner, &type);
	}
	if (err)
		return err;

	if (type.kind == VALUE_IPV6 && !operand_sets_string(operand)) {
		ops_add(&value->ops,
			(struct stk_op){ .code = STK_OP_BYTES,
					 .size = STK_MAX_BYTES,
					 .value = partial.is_pending ?
							  partial.offset :
							  0 });
		value->kind = VALUE_IPV6;
	} else if (partial.is_pending) {
		read_memory(operand, type, partial.offset,
			    scan_word_size(scanner));
	} else if (type.kind == VALUE_STRING) {
		operand_read_string(operand);
	} else if ((type.size || type.kind == VALUE_IPV6) &&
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
		convert(operand, type, scan_word_size(scanner));
	}
	if (type.is_big_endian)
		ops_add(&value->ops, (struct stk_op){ .code = STK_OP_BIG_ENDIAN,
						      .size = type.size });
	return 0;
}

static struct stk_op put_of(const struct operand *operand)
{
	return (struct stk_op){ .code = operand_sets_string(operand) ?
						STK_OP_PUT_STRING :
						STK_OP_PUT };
}

int operand_emit(struct scanner *scanner, const struct operand *operand,
		 struct buf *ops)
{
	const struct buf *own = &operand->value.ops;
	struct stk_op saved = { .code = STK_OP_SAVED };
	const struct stk_op *op, *first;
	struct buf *entry;

	if (!operand->is_early) {
		buf_add(ops, own->data, own->size);
		return 0;
	}
	entry = scanner->names->entry;
	first = (const void *)entry->data;
	buf_for_each(op, entry) {
		if (op->code != STK_OP_PUT && op->code != STK_OP_PUT_STRING)
			continue;
		if ((op - first) * sizeof(*op) == own->size &&
		    !memcmp(first, own->data, own->size)) {
			ops_add(ops, saved);
			return 0;
		}
		first = op + 1;
		saved.value++;
	}
	if (saved.value == STK_MAX_VALUES)
		return scan_fail(
			scanner,
			"a call keeps at most 16 values from its entry; name fewer");
	buf_add(entry, own->data, own->size);
	ops_add(entry, put_of(operand));
	ops_add(ops, saved);
	return 0;
}

static enum value_kind kind_shown(const struct operand *operand)
{
	const struct value *value = &operand->value;

	if (operand->is_time)
		return VALUE_TIME;
	if (!operand->is_result || value->size < sizeof(int))
		return value->kind;
	if (value->kind == VALUE_SIGNED)
		return VALUE_SIGNED_RESULT;
	return value->kind == VALUE_HEX ? VALUE_HEX_RESULT : value->kind;
}

int expr_value(const char *option, const char *text, struct names *names,
	       struct buf *ops, struct buf *label)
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
	if (operand.value.kind == VALUE_STRING)
		operand_read_string(&operand);
	if (!err)
		err = operand_emit(&scanner, &operand, ops);
	ops_add(ops, put_of(&operand));
	buf_add_char(label, VALUE_LETTERS[kind_shown(&operand)]);
	buf_add_str(label, operand.value.enumerators ?: "");
	buf_free(&operand.value.ops);
	return err;
}
