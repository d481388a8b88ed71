// SPDX-License-Identifier: GPL-2.0
/* Lists where the statements of a function begin. */
#include "debuginfo/lines.h"
#include "record/debug.h"

/* Of the function itself, whatever is inlined at @address. */
static const char *own_file(Dwarf *dwarf, u64 address)
{
	struct buf __free(buf) places = {};

	lines_in_dwarf(dwarf, address, &places);
	return places.size ?
		       ((struct source_place *)(places.data + places.size))[-1]
			       .file :
		       NULL;
}

void lines_of_statements(Dwarf *dwarf, u64 start, u32 size, u64 inside,
			 struct buf *statements)
{
	const char *file = own_file(dwarf, inside);
	Dwarf_Lines *rows;
	Dwarf_Die unit;
	size_t count, i;

	if (!file || !lines_find_unit(dwarf, inside, &unit) ||
	    dwarf_getsrclines(&unit, &rows, &count))
		return;
	for (i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr address;
		bool begins, ends;
		int line;

		if (!dwarf_lineaddr(row, &address) && address - start < size &&
		    !dwarf_linebeginstatement(row, &begins) && begins &&
		    !dwarf_lineendsequence(row, &ends) && !ends &&
		    !dwarf_lineno(row, &line) && line &&
		    !strcmp(dwarf_linesrc(row, NULL, NULL) ?: "", file))
			buf_add(statements,
				&(struct statement){ address - start, line },
				sizeof(struct statement));
	}
}
