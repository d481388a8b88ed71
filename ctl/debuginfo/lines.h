/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines and inlined calls, from DWARF. */
#ifndef STKCTL_DEBUGINFO_LINES_H
#define STKCTL_DEBUGINFO_LINES_H

#include <elfutils/libdw.h>

#include "elf/object.h"

/* The object owns the strings. */
struct source_place {
	/* Mangled; NULL for the last, which is not inlined. */
	const char *function;
	const char *file;
	u32 line;
};

/* The compilation unit that holds @address. */
bool lines_find_unit(Dwarf *dwarf, u64 address, Dwarf_Die *unit);

/* The innermost line at @address, without its function. */
struct source_place lines_in_unit(Dwarf_Die *unit, u64 address);

/*
 * Appends a struct source_place for each function at @address, innermost first. @dwarf may
 * be NULL.
 */
void lines_in_dwarf(Dwarf *dwarf, u64 address, struct buf *places);

/* Appends a struct statement for each in the function at @start. The file is that of @inside. */
void lines_of_statements(Dwarf *dwarf, u64 start, u32 size, u64 inside,
			 struct buf *statements);

#endif /* STKCTL_DEBUGINFO_LINES_H */
