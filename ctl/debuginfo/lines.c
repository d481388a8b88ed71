// SPDX-License-Identifier: GPL-2.0
/* Finds the line of an address, and the calls that were inlined there. */
#include <dwarf.h>

#include "debuginfo/lines.h"
#include "debuginfo/type.h"

#define MAX_NESTING 256

/* Clang and Rust write no index of addresses. */
bool lines_find_unit(Dwarf *dwarf, u64 address, Dwarf_Die *unit)
{
	Dwarf_CU *at = NULL;

	if (dwarf_addrdie(dwarf, address, unit))
		return true;
	while (!dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL)) {
		if (dwarf_haspc(unit, address) > 0)
			return true;
	}
	return false;
}

/* Appends the inlined calls that hold @address, outermost first, as Dwarf_Die. */
static bool descend(Dwarf_Die *parent, u64 address, struct buf *calls,
		    int depth)
{
	Dwarf_Die die;

	if (depth == MAX_NESTING)
		return false;
	die_for_each_child(&die, parent) {
		int tag = dwarf_tag(&die);

		if (dwarf_haspc(&die, address) > 0) {
			if (tag == DW_TAG_inlined_subroutine)
				buf_add(calls, &die, sizeof(die));
			descend(&die, address, calls, depth + 1);
			return true;
		}
		if (tag == DW_TAG_namespace &&
		    descend(&die, address, calls, depth + 1))
			return true;
	}
	return false;
}

static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)) ?:
		       dwarf_diename(die) ?:
					    "";
}

struct source_place lines_in_unit(Dwarf_Die *unit, u64 address)
{
	Dwarf_Line *line = dwarf_getsrc_die(unit, address);
	int number = 0;

	dwarf_lineno(line, &number);
	return (struct source_place){ .file = dwarf_linesrc(line, NULL, NULL),
				      .line = number };
}

void lines_in_dwarf(Dwarf *dwarf, u64 address, struct buf *places)
{
	struct source_place place;
	Dwarf_Files *files = NULL;
	struct buf __free(buf) calls = {};
	Dwarf_Die unit;
	size_t i;

	if (!dwarf || !lines_find_unit(dwarf, address, &unit))
		return;
	place = lines_in_unit(&unit, address);
	dwarf_getsrcfiles(&unit, &files, NULL);
	descend(&unit, address, &calls, 0);
	for (i = buf_count(&calls, Dwarf_Die); i--;) {
		Dwarf_Die *call = (Dwarf_Die *)calls.data + i;

		place.function = name_of(call);
		buf_add(places, &place, sizeof(place));
		place.file = dwarf_filesrc(files,
					   die_number(call, DW_AT_call_file),
					   NULL, NULL);
		place.line = die_number(call, DW_AT_call_line);
	}
	place.function = NULL;
	buf_add(places, &place, sizeof(place));
}
