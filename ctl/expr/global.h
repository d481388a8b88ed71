/* SPDX-License-Identifier: GPL-2.0 */
/* The global variables that an expression can name. */
#ifndef STKCTL_EXPR_GLOBAL_H
#define STKCTL_EXPR_GLOBAL_H

#include "expr/expr.h"

/*
 * As struct names' @find, for a variable of @spot's module, or else of the kernel. If there is
 * none, it fails without setting is_declared, and without a message of use.
 */
int global_find(struct debug *debug, const struct spot *spot, unsigned int word,
		const char *path, struct operand *operand);

#endif /* STKCTL_EXPR_GLOBAL_H */
