/* SPDX-License-Identifier: GPL-2.0 */
/* A variable at one spot: its type, and where a hook finds each piece of it. */
#ifndef STKCTL_DEBUGINFO_VARIABLE_H
#define STKCTL_DEBUGINFO_VARIABLE_H

#include "arch/abi.h"
#include "debuginfo/debug.h"
#include "debuginfo/type.h"

#define MAX_PIECE_OPS 8

struct piece {
	u64 bit; /* which bits of the variable it holds */
	u64 bits;
	bool in_memory; /* @ops give its address, not its value */
	u32 nr_ops;
	struct stk_op ops[MAX_PIECE_OPS];
};

enum role {
	ROLE_PARAMETER,
	ROLE_RESULT,
	ROLE_LOCAL,
};

struct variable {
	const char *name;
	struct type type;
	enum role role;
	u32 argument; /* N of the $argN that holds all of it, or 0 */
	struct buf pieces;
	const char *lost; /* why any other bits can't be read, and the cure */
};

/* Adds to a buf of struct variable. The result lasts until the next is added. */
static inline struct variable *variable_add(struct buf *variables,
					    const char *name, struct type type,
					    enum role role)
{
	struct variable *variable = buf_extend(variables, sizeof(*variable));

	*variable = (struct variable){
		.name = name ?: "",
		.type = type,
		.role = role,
	};
	return variable;
}

static inline void variables_free(struct buf *variables)
{
	struct variable *variable;

	buf_for_each(variable, variables)
		buf_free(&variable->pieces);
	buf_free(variables);
}

/* Gives pieces to a function's parameters, in order, and its result, which is last. */
void variables_place(const struct abi *abi, const struct spot *spot,
		     struct buf *variables);

#endif /* STKCTL_DEBUGINFO_VARIABLE_H */
