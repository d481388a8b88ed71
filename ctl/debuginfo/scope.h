/* SPDX-License-Identifier: GPL-2.0 */
/* The functions and blocks around an address, and their variables, from DWARF. */
#ifndef STKCTL_DEBUGINFO_SCOPE_H
#define STKCTL_DEBUGINFO_SCOPE_H

#include "debuginfo/image.h"

/*
 * Where the function that has a line is declared. An instruction often begins both a
 * statement and a call that was inlined into it, and the two have different variables.
 */
struct owner {
	const char *file; /* NULL for whichever is innermost */
	u64 line;
};

/* Where @function is declared. */
struct owner scope_declared(Dwarf_Die *function);

/*
 * Fills @scopes with the Dwarf_Die around @address in @unit, the outermost first.
 * Returns whether @owner is among them; the last is then that or one of its blocks.
 */
bool scope_find(Dwarf_Die *unit, u64 address, const struct owner *owner,
		struct buf *scopes);

/* The owner, if debug_find_line() has made a match of @spot; else NULL. */
const struct owner *scope_owner(struct image *image, const struct spot *spot);

/* Adds the variables at @spot, each before those that it hides. */
int scope_variables(struct image *image, const struct spot *spot,
		    struct buf *variables);

#endif /* STKCTL_DEBUGINFO_SCOPE_H */
