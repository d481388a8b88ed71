/* SPDX-License-Identifier: GPL-2.0 */
/* What the names of an expression mean at one match of a target. */
#ifndef STKCTL_EXPR_PLACE_H
#define STKCTL_EXPR_PLACE_H

#include "expr/expr.h"

struct place {
	struct names names;
	bool is_particular; /* a name was asked for that another match may not share */
	bool reads_clone; /* an $argN is of a clone whose parameters are unknown */
	bool lacks_module; /* an error may be for want of it */
	/* The rest is private. */
	unsigned int kernel_word;
	const struct target *target;
	const struct match *match;
	struct debug *debug;
	struct buf fields;
};

/*
 * @match is NULL for a function of a module that has yet to be loaded. At a return or
 * a root, the caller goes on to set @names.entry and @names.is_root.
 */
void place_init(struct place *place, const struct target *target,
		const struct match *match, struct debug *debug,
		unsigned int kernel_word);
void place_free(struct place *place);

/* The type of "$retval" or "$argN" there, which may be unknown. */
struct word_type place_type(struct place *place, const char *name);

#endif /* STKCTL_EXPR_PLACE_H */
