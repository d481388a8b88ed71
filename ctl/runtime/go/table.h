/* SPDX-License-Identifier: GPL-2.0 */
/* The table of functions that every Go program has, stripped or not. */
#ifndef STKCTL_RUNTIME_GO_TABLE_H
#define STKCTL_RUNTIME_GO_TABLE_H

#include <libelf.h>

#include "runtime/runtime.h"

struct go_table;

/* Whether Go's linker made @elf, even in a version that is not understood. */
bool go_made(Elf *elf);

/*
 * NULL, with an error message, if there is none that can be verified. @elf must
 * outlive the table.
 */
struct go_table *go_table_open(Elf *elf);
/* Takes NULL. */
void go_table_free(struct go_table *table);

/* False if @address is in no Go function. */
bool go_table_find(struct go_table *table, u64 address,
		   struct runtime_place *place);

#endif /* STKCTL_RUNTIME_GO_TABLE_H */
