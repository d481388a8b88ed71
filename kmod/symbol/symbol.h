/* SPDX-License-Identifier: GPL-2.0 */
/* The names of kernel addresses. */
#ifndef STK_SYMBOL_SYMBOL_H
#define STK_SYMBOL_SYMBOL_H

#include <stk/record.h>

#include "base/kallsyms.h"

#define STK_SYMBOL_MAX \
	ALIGN(sizeof(struct stk_symbol) + KSYM_SYMBOL_LEN, STK_ALIGN)

/* Fills in a record of at most STK_SYMBOL_MAX bytes. May sleep. */
void stk_symbol_describe(struct stk_symbol *symbol, u64 address, u32 epoch);

/* STK_CMD_CODE. May sleep. */
int stk_symbol_read_code(void *to, u64 address, u32 size, u32 epoch);

/* Whether @address is in the text of @mod. */
bool stk_module_has_text(const struct module *mod, bool with_init,
			 unsigned long address);

/* The name of symbol @index of @mod, if that is a function. See stk_module_symbols(). */
const char *stk_module_function(struct module *mod, bool with_init,
				unsigned int index);

/*
 * Appends a struct stk_symbol for each function of @mod that starts with @prefix, from
 * symbol *@index on. -E2BIG if @reply is full. @symbol is room for one.
 */
int stk_symbol_list_module(struct module *mod, bool with_init,
			   const char *prefix, unsigned int *index,
			   struct stk_symbol *symbol, struct sk_buff *reply);

/* The name of a module's symbol, if that is a function in this range of text. */
const char *stk_symbol_in_text(const struct mod_kallsyms *kallsyms,
			       const Elf_Sym *sym, unsigned long start,
			       unsigned long size);

/* Appends the records of STK_CMD_MODULE_SYMBOLS. May sleep. */
int stk_symbol_search_modules(const char *prefix, struct sk_buff *reply);

#endif /* STK_SYMBOL_SYMBOL_H */
