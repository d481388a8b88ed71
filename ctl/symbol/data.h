/* SPDX-License-Identifier: GPL-2.0 */
/* The variables of the kernel and its modules, as far as kallsyms tells of them. */
#ifndef STKCTL_SYMBOL_DATA_H
#define STKCTL_SYMBOL_DATA_H

#include "util/buf.h"

#define DATA_NEEDS "CONFIG_KALLSYMS_ALL"

struct data_symbol {
	u64 address;
	u64 room; /* up to the next symbol, so with any padding */
	char module[64]; /* empty for the kernel itself */
	bool is_static;
	bool is_per_cpu;
};

/* Appends a struct data_symbol for each variable of this @name in the kallsyms file @path. */
int data_find(const char *path, const char *name, struct buf *symbols);

/* The widest aligned access of at most @word bytes that fits the @room at @address. */
unsigned int data_width(u64 address, u64 room, unsigned int word);

#endif /* STKCTL_SYMBOL_DATA_H */
