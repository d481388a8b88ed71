// SPDX-License-Identifier: GPL-2.0
/*
 * Compiles a filter: comparisons of an expression with a constant, joined by &&, || and !.
 * It takes one pass. Each part leaves lists of the jumps whose targets are yet to come.
 */
#include <ctype.h>

#include "expr/operand.h"
#include "util/error.h"

struct compiler {
	struct scanner scanner;
	struct buf *ops;
	struct buf *constants;
};

/* A jump is twice the index of its test, plus 1 for the branch "no". */
struct exits {
	struct buf yes; /* size_t */
	struct buf no;
};

/* The longer ones first. */
static const struct comparison {
	const char *token;
	u8 code;
	u8 flags;
} comparisons[] = {
	{ "==", STK_OP_EQUAL, 0 },
	{ "!=", STK_OP_EQUAL, STK_OP_F_NOT },
	{ "<=", STK_OP_GREATER, STK_OP_F_NOT },
	{ ">=", STK_OP_LESS, STK_OP_F_NOT },
	{ "<", STK_OP_LESS, 0 },
	{ ">", STK_OP_GREATER, 0 },
	{ "&", STK_OP_ANY_BIT, 0 },
	{ "~", STK_OP_MATCH, 0 },
};

struct constant {
	const char *start;
	char *text;
	bool is_quoted;
};

static size_t count_ops(const struct compiler *compiler)
{
	return buf_count(compiler->ops, struct stk_op);
}

/* Makes @jumps lead to the next operation, and empties the list. */
static void land(struct compiler *compiler, struct buf *jumps)
{
	struct stk_op *ops = (void *)compiler->ops->data;
	const size_t *jump;

	buf_for_each(jump, jumps) {
		struct stk_op *op = &ops[*jump / 2];

		*(*jump % 2 ? &op->no : &op->yes) = count_ops(compiler) -
						    *jump / 2 - 1;
	}
	jumps->size = 0;
}

static int scan_comparison(struct scanner *scanner, struct stk_op *test)
{
	size_t i;

	scan_take(scanner, "");
	for (i = 0;
	     i < ARRAY_SIZE(comparisons) && strncmp(scanner->at, "&&", 2);
	     i++) {
		if (scan_take(scanner, comparisons[i].token)) {
			test->code = comparisons[i].code;
			test->flags = comparisons[i].flags;
			return 0;
		}
	}
	return scan_fail(scanner, "expected ==, !=, <, <=, >, >=, & or ~");
}

static int scan_constant(struct scanner *scanner, struct constant *constant)
{
	const char *start, *end;

	scan_take(scanner, "");
	start = constant->start = scanner->at;
	constant->is_quoted = *start == '"' || *start == '\'';
	if (constant->is_quoted)
		end = strchr(start + 1, *start);
	else
		end = start + strcspn(start, " \t\n()&|<>=~\"'");
	if (!end)
		return scan_fail(scanner, "this quote is never closed");
	if (end == start)
		return scan_fail(scanner, "expected a number or a string");
	start += constant->is_quoted;
	constant->text = xstrndup(start, end - start);
	scanner->at = end + constant->is_quoted;
	return 0;
}

/* As in ftrace, 0xffffffff is -1 beside an int. False if @number is wider than @size. */
static bool fit(u64 *number, unsigned int size, bool is_signed)
{
	u64 sign;

	if (!size || size >= sizeof(u64))
		return true;
	sign = 1ULL << (size * 8 - 1);
	if (*number >= 2 * sign)
		return is_signed && *number >= -sign;
	if (is_signed)
		*number = (*number ^ sign) - sign;
	return true;
}

/* These return what is wrong with the constant, or NULL. */
static const char *test_number(struct compiler *compiler, struct stk_op *test,
			       struct operand *operand,
			       const struct constant *constant)
{
	bool is_signed, is_negative = false;
	const char *wrong = NULL;
	bool is_ordered = test->code == STK_OP_LESS ||
			  test->code == STK_OP_GREATER;
	u64 number;

	if (constant->is_quoted && strlen(constant->text) != 1)
		return "the left side is a number; if it points to text, add :string";
	if (constant->is_quoted)
		number = (u8)*constant->text;
	else
		wrong = constant_parse(compiler->scanner.names, constant->text,
				       operand, &number, &is_negative);
	if (wrong)
		return wrong;
	is_signed = operand->value.kind == VALUE_SIGNED;
	if (is_signed && test->code != STK_OP_ANY_BIT &&
	    number > (u64)INT64_MAX + is_negative)
		return "this does not fit a signed number; give the left side a type such as :u64";
	/* It would compile, and never hold. */
	if (!is_signed &&
	    (is_negative || ((operand->is_untyped || operand->is_register) &&
			     test->code == STK_OP_LESS && !number)))
		return "the left side is never negative; give it a type such as :s32 or :s64";

	test->value = is_negative ? -number : number;
	if (test->code == STK_OP_EQUAL &&
	    !fit(&test->value, operand->value.size, is_signed))
		return "this does not fit the type of the left side";
	test->flags |= is_signed && is_ordered ? STK_OP_F_SIGNED : 0;
	return NULL;
}

static const char *test_string(struct compiler *compiler, struct stk_op *test,
			       struct operand *operand, const char *text)
{
	if (test->code != STK_OP_EQUAL && test->code != STK_OP_MATCH)
		return "the left side is text, which takes ==, != and ~";
	if (test->code == STK_OP_EQUAL) {
		test->code = STK_OP_SAME;
	} else if (*text == '!') {
		test->flags |= STK_OP_F_NOT;
		text++;
	}
	if (strlen(text) >= STK_MAX_STRING ||
	    compiler->constants->size + strlen(text) >= STK_MAX_CONSTANTS)
		return "there is too much text to compare with; use a wildcard";
	operand_read_string(operand);
	test->value = compiler->constants->size;
	buf_add(compiler->constants, text, strlen(text) + 1);
	return NULL;
}

static const char *test_ipv6(struct compiler *compiler, struct stk_op *test,
			     struct operand *operand, const char *text)
{
	struct buf __free(buf) digits = {};

	if (test->code != STK_OP_EQUAL || !constant_parse_ipv6(text, &digits))
		return "the left side takes == or !=, and an address such as fe80::1";
	return test_string(compiler, test, operand, buf_str(&digits));
}

/* A pointer to text is still a number, beside one. */
static bool compares_text(const struct stk_op *test,
			  const struct operand *operand,
			  const struct constant *constant)
{
	return operand->value.kind == VALUE_STRING &&
	       (operand_sets_string(operand) || operand->value.size ||
		test->code == STK_OP_MATCH || constant->is_quoted ||
		(!isdigit((u8)*constant->text) &&
		 strcmp(constant->text, "NULL")));
}

static int finish_test(struct compiler *compiler, struct stk_op *test,
		       struct operand *operand, const struct constant *constant)
{
	const char *wrong;

	if (!compiler->scanner.names)
		return 0;
	compiler->scanner.names->has_guess |= operand->is_guess;
	if (operand->value.kind == VALUE_IPV6)
		wrong = test_ipv6(compiler, test, operand, constant->text);
	else if (compares_text(test, operand, constant))
		wrong = test_string(compiler, test, operand, constant->text);
	else if (test->code == STK_OP_MATCH)
		wrong = "~ is for text; if the left side points to some, add :string";
	else
		wrong = test_number(compiler, test, operand, constant);
	if (!wrong)
		return 0;
	compiler->scanner.at = constant->start;
	return scan_fail(&compiler->scanner, wrong);
}

static int compile_comparison(struct compiler *compiler, struct exits *exits)
{
	struct scanner *scanner = &compiler->scanner;
	struct constant constant = {};
	struct operand operand = {};
	struct stk_op test = {};
	size_t jump;
	int err = scan_operand(scanner, &operand);

	if (!err)
		err = scan_comparison(scanner, &test);
	if (!err)
		err = scan_constant(scanner, &constant);
	if (!err)
		err = finish_test(compiler, &test, &operand, &constant);
	if (!err)
		err = operand_emit(scanner, &operand, compiler->ops);

	jump = 2 * count_ops(compiler);
	ops_add(compiler->ops, test);
	buf_add(&exits->yes, &jump, sizeof(jump));
	jump++;
	buf_add(&exits->no, &jump, sizeof(jump));
	buf_free(&operand.value.ops);
	free(constant.text);
	if (!err && count_ops(compiler) >= STK_MAX_OPS)
		return scan_fail(scanner, "it is too long; simplify it");
	return err;
}

static void free_exits(struct exits *exits)
{
	buf_free(&exits->yes);
	buf_free(&exits->no);
}

static int compile_chain(struct compiler *compiler, struct exits *exits,
			 bool is_or);

/* A parenthesis may also begin the left side of a comparison. */
static bool begins_operand(const struct scanner *scanner)
{
	struct scanner trial = *scanner;
	struct operand operand = {};
	int err;

	trial.names = NULL;
	trial.has_cast = false;
	err = scan_operand(&trial, &operand);
	buf_free(&operand.value.ops);
	return !err || (trial.has_cast &&
			(!*trial.at || !strchr("=!<>&~:", *trial.at)));
}

static int compile_term(struct compiler *compiler, struct exits *exits)
{
	struct scanner *scanner = &compiler->scanner;
	bool inverted = false;
	int err;

	while (scan_take(scanner, "!"))
		inverted = !inverted;
	if (*scanner->at == '(' && !begins_operand(scanner)) {
		scanner->at++;
		err = scan_nest(scanner);
		if (!err)
			err = compile_chain(compiler, exits, true);
		if (!err && !scan_take(scanner, ")"))
			err = scan_fail(scanner, "expected &&, || or ')'");
		scanner->depth--;
	} else {
		err = compile_comparison(compiler, exits);
	}
	if (inverted)
		*exits = (struct exits){ exits->no, exits->yes };
	return err;
}

/* One way out of each link leads to the next. The other leaves the chain. */
static int compile_chain(struct compiler *compiler, struct exits *exits,
			 bool is_or)
{
	struct buf *goes_on = is_or ? &exits->no : &exits->yes;
	int err;

	do {
		struct exits link = {};

		land(compiler, goes_on);
		err = is_or ? compile_chain(compiler, &link, false) :
			      compile_term(compiler, &link);
		buf_add(&exits->yes, link.yes.data, link.yes.size);
		buf_add(&exits->no, link.no.data, link.no.size);
		free_exits(&link);
	} while (!err && scan_take(&compiler->scanner, is_or ? "||" : "&&"));
	return err;
}

int expr_test(const char *option, const char *text, struct names *names,
	      enum stk_op_code otherwise, struct buf *ops,
	      struct buf *constants)
{
	struct compiler compiler = {
		{ .option = option, .text = text, .at = text, .names = names },
		ops,
		constants
	};
	struct exits exits = {};
	int err = compile_chain(&compiler, &exits, true);

	if (!err && *compiler.scanner.at)
		err = scan_fail(&compiler.scanner,
				"expected &&, || or the end");
	land(&compiler, &exits.no);
	ops_add(ops, (struct stk_op){ .code = otherwise });
	land(&compiler, &exits.yes);
	free_exits(&exits);
	return err;
}
