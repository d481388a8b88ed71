/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles expressions, and filters in ftrace's grammar, to the programs of the module. */
#ifndef STKCTL_EXPR_EXPR_H
#define STKCTL_EXPR_EXPR_H

#include "debuginfo/debug.h"

/* What a name stands for. */
struct operand {
	/* A string's operations may also leave it in S, as those of a field do. */
	struct value value;
	/* A constant beside it is multiplied by this, and may have a fraction. 0 is 1. */
	u64 scale;
	bool is_time; /* in nanoseconds; a constant beside it is a TIME */
	bool is_untyped; /* a word of memory, or a register of unknown type */
	bool is_register; /* $argN or $retval */
	bool is_of_pattern; /* whose matches differ, so its type may be wider than some */
	bool is_guess; /* its sign is from the upper half of an untyped register */
	bool is_early; /* it is taken at the entry, and kept until the return */
	bool is_result; /* the plain $retval */
};

struct names {
	/* Fills in the zeroed @operand for a name, with all of its "->", "." and "[]". */
	int (*find)(struct names *names, const char *path,
		    struct operand *operand);
	/* These two are as debug_cast() and debug_constant(), and may be NULL. */
	int (*cast)(struct names *names, const struct cast *cast,
		    struct value *value);
	int (*constant)(struct names *names, const char *name, u64 *value);
	struct buf *entry; /* the program for operands that are early */
	bool is_root; /* all are that do not need the return */
	unsigned int word; /* the size of a pointer */
	bool has_guess; /* a test has an operand that is one */
};

/*
 * In all of these, @option is for messages, and errors of syntax are ERR_USAGE. With NULL
 * for @names, only the syntax is checked.
 */

/* Appends to @ops a test of @text, and then @otherwise, which is skipped if that holds. */
int expr_test(const char *option, const char *text, struct names *names,
	      enum stk_op_code otherwise, struct buf *ops,
	      struct buf *constants);

/*
 * Appends to @ops what puts the value of @text in the event, and to @label its letter and
 * the names of its enum.
 */
int expr_value(const char *option, const char *text, struct names *names,
	       struct buf *ops, struct buf *label);

static inline void ops_add(struct buf *ops, struct stk_op op)
{
	buf_add(ops, &op, sizeof(op));
}

/* Leaves the low @size bytes of A, extended by their sign or by zeros. */
static inline void ops_cut(struct buf *ops, unsigned int size, bool is_signed)
{
	if (size < sizeof(u64))
		ops_add(ops, (struct stk_op){
				     .code = STK_OP_BITS,
				     .flags = is_signed ? STK_OP_F_SIGNED : 0,
				     .size = size * 8 });
}

#endif /* STKCTL_EXPR_EXPR_H */
