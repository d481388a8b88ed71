/* SPDX-License-Identifier: GPL-2.0 */
/* The names of kernel addresses. */
#ifndef STK_SYMBOL_H
#define STK_SYMBOL_H

#include <linux/kallsyms.h>
#include <stk/record.h>

struct stk_name {
	unsigned long start;
	unsigned long size;
	const char *function; /* these two point into @text */
	const char *module; /* empty for the kernel itself */
	char text[KSYM_SYMBOL_LEN];
};

#define STK_SYMBOL_MAX \
	ALIGN(sizeof(struct stk_symbol) + KSYM_SYMBOL_LEN, STK_ALIGN)

/* What is at @address now. Any context; false if nothing is. */
bool stk_symbol_lookup(struct stk_name *name, unsigned long address);

/* Fills in a record of at most STK_SYMBOL_MAX bytes. May sleep. */
void stk_symbol_describe(struct stk_symbol *symbol, u64 address, u32 epoch);

#endif /* STK_SYMBOL_H */
