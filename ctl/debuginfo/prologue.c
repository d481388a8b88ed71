// SPDX-License-Identifier: GPL-2.0
/*
 * Finds out whether a parameter has reached its home. DWARF may give one location for
 * a whole function, although only the prologue copies the value there.
 */
#include <dwarf.h>

#include "debuginfo/location.h"

/* Whether @die has one location, and that is not where the caller put it. */
static bool has_home(const struct abi *abi, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *op;
	size_t count;

	/* This fails for a list. */
	if (dwarf_getlocation(dwarf_attr(die, DW_AT_location, &attribute), &op,
			      &count) ||
	    count != 1)
		return false;
	if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
		return abi_argument_in(abi, op->atom - DW_OP_reg0) < 0;
	return op->atom == DW_OP_fbreg;
}

/* The copying belongs to the opening line, and may be mixed with the first statements. */
static bool is_in_prologue(const struct frame_pc *pc)
{
	const struct image_symbol *symbol = image_symbol_at(pc->image,
							    pc->address);
	Dwarf_Die function = pc->function, unit;
	const char *opening_file = NULL;
	int opening = 0, number;
	Dwarf_Addr address;
	Dwarf_Lines *rows;
	size_t count, i;

	if (!symbol || !dwarf_diecu(&function, &unit, NULL, NULL) ||
	    dwarf_getsrclines(&unit, &rows, &count))
		return true;
	for (i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		const char *file = dwarf_linesrc(row, NULL, NULL);
		Dwarf_Addr end = UINT64_MAX;
		bool is_last;

		if (dwarf_lineaddr(row, &address) ||
		    address - symbol->address >= symbol->size ||
		    dwarf_lineendsequence(row, &is_last) || is_last ||
		    dwarf_lineno(row, &number))
			continue;
		if (!opening) {
			opening = number;
			opening_file = file;
		}
		dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
		if (number == opening && file == opening_file &&
		    end > pc->address)
			return true;
	}
	return false;
}

bool location_is_early(const struct frame_pc *pc, Dwarf_Die *parameter)
{
	return !pc->is_entry && has_home(pc->image->abi, parameter) &&
	       is_in_prologue(pc);
}
