/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel says is at an address now. */
#ifndef STK_BASE_KALLSYMS_H
#define STK_BASE_KALLSYMS_H

#include <linux/kallsyms.h>

struct stk_name {
	unsigned long start;
	unsigned long size;
	const char *function; /* these two point into @text */
	const char *module; /* empty for the kernel itself */
	char text[KSYM_SYMBOL_LEN];
};

/* Whether the name stands for the same text until a reboot. Any context. */
bool stk_symbol_permanent(const struct stk_name *name);

/* What is at @address now. Any context; false if nothing is. */
bool stk_symbol_lookup(struct stk_name *name, unsigned long address);

/*
 * Whether @address is in the kernel or a module, and not in text that was made at
 * run time, which goes away with no notice. Without kallsyms, only a module
 * is known. Slow. Any context.
 */
bool stk_symbol_is_compiled(unsigned long address);

#endif /* STK_BASE_KALLSYMS_H */
