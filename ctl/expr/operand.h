/* SPDX-License-Identifier: GPL-2.0 */
/* The reading of one expression, for the files of the compiler. */
#ifndef STKCTL_EXPR_OPERAND_H
#define STKCTL_EXPR_OPERAND_H

#include "expr/expr.h"

#define WORD_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct scanner {
	const char *option;
	const char *text;
	const char *at;
	struct names *names; /* or NULL */
	unsigned int depth;
	bool has_cast;
};

/* Fails, and points at the column of @scanner->at. */
int scan_fail(const struct scanner *scanner, const char *what);
/* Adds the column of @start to the message of @err, if that is an error, and returns it. */
int scan_blame(const struct scanner *scanner, const char *start, int err);
/* Passes white space, and then @token if that comes next. */
bool scan_take(struct scanner *scanner, const char *token);
/* Counts a level of nesting, or fails. The caller takes it off @scanner->depth again. */
int scan_nest(struct scanner *scanner);

static inline unsigned int scan_word_size(const struct scanner *scanner)
{
	return scanner->names ? scanner->names->word : sizeof(u64);
}

/* Reads an expression with its type into the zeroed @operand, whose buffer the caller frees. */
int scan_operand(struct scanner *scanner, struct operand *operand);

/* Whether its operations leave a string in S. If not, they leave a number or an address in A. */
bool operand_sets_string(const struct operand *operand);
/* Makes them do so. */
void operand_read_string(struct operand *operand);
/* Appends its operations to @ops; or if it is early, those that get what they gave at the entry. */
int operand_emit(struct scanner *scanner, const struct operand *operand,
		 struct buf *ops);

/* cast.c. The first two are for a scanner that is at a parenthesis. */
bool scan_is_at_cast(const struct scanner *scanner);
int scan_cast(struct scanner *scanner, struct cast *cast);
int operand_cast(struct scanner *scanner, struct operand *operand,
		 const struct cast *cast, enum value_wanted wanted);

/* constant.c. The first returns what is wrong, or NULL. An error's name makes @operand signed. */
const char *constant_parse(struct names *names, const char *text,
			   struct operand *operand, u64 *magnitude,
			   bool *is_negative);
bool constant_parse_ipv6(const char *text, struct buf *digits);

#endif /* STKCTL_EXPR_OPERAND_H */
