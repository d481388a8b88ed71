/* SPDX-License-Identifier: GPL-2.0 */
/* The reading of one expression, for the files of the compiler. */
#ifndef STKCTL_EXPR_OPERAND_H
#define STKCTL_EXPR_OPERAND_H

#include "expr/expr.h"

struct scanner {
	const char *option;
	const char *text;
	const char *at;
	struct names *names; /* or NULL */
	unsigned int depth;
};

/* Fails, and points at the column of @scanner->at. */
int scan_fail(const struct scanner *scanner, const char *what);
/* Passes white space, and then @token if that comes next. */
bool scan_take(struct scanner *scanner, const char *token);
/* Counts a level of nesting, or fails. The caller takes it off @scanner->depth again. */
int scan_nest(struct scanner *scanner);

/* Reads an expression with its type into the zeroed @operand, whose buffer the caller frees. */
int scan_operand(struct scanner *scanner, struct operand *operand);

/* Whether its operations leave a string in S. If not, they leave a number or an address in A. */
bool operand_sets_string(const struct operand *operand);
/* Makes them do so. */
void operand_read_string(struct operand *operand);

#endif /* STKCTL_EXPR_OPERAND_H */
