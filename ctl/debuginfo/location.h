/* SPDX-License-Identifier: GPL-2.0 */
/* Turns DWARF's account of where a variable is into the module's operations. */
#ifndef STKCTL_DEBUGINFO_LOCATION_H
#define STKCTL_DEBUGINFO_LOCATION_H

#include "debuginfo/image.h"

#define OPTIMISED_OUT                                    \
	"is optimised out there; try a line nearby, or " \
	"see 'stkctl list --vars'"

/* An address in a function, at which variables are to be read. */
struct frame_pc {
	struct image *image;
	Dwarf_Die function; /* the one that has the frame */
	u64 address;
	bool is_entry; /* so there are arguments, and no registers */
};

/* Gives @variable, which @die describes, its pieces. */
void location_place(const struct frame_pc *pc, Dwarf_Die *die,
		    struct variable *variable);

/* Whether the function has yet to put @parameter where DWARF says that it is. */
bool location_is_early(const struct frame_pc *pc, Dwarf_Die *parameter);

#endif /* STKCTL_DEBUGINFO_LOCATION_H */
