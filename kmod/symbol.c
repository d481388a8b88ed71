// SPDX-License-Identifier: GPL-2.0
/* The names of kernel addresses, now or in an earlier epoch. */

#include <linux/kernel.h>
#include <linux/string.h>

#include "retired.h"
#include "symbol.h"

/* The only exported lookup prints "name+0x10/0x80 [module]". */
bool stk_symbol_lookup(struct stk_name *name, unsigned long address)
{
	char *rest = name->text, *offset, *size;
	unsigned long from_start;

	sprint_symbol(name->text, address);
	name->function = strsep(&rest, "+");
	offset = strsep(&rest, "/");
	size = strsep(&rest, " ");
	if (!size || kstrtoul(offset, 16, &from_start) ||
	    kstrtoul(size, 16, &name->size))
		return false;

	name->start = address - from_start;
	name->module = rest ? strsep(&rest, "]") + strlen("[") : "";
	return true;
}

/* BPF programs have no module name, yet they come and go. */
static bool stk_symbol_permanent(const struct stk_name *name)
{
	return !*name->module && !strstarts(name->function, "bpf_");
}

static void stk_symbol_fill(struct stk_symbol *symbol,
			    const struct stk_name *name)
{
	size_t function = strlen(name->function) + 1;
	size_t module = strlen(name->module) + 1;

	symbol->start = name->start;
	symbol->size = name->size;
	memcpy(symbol->text, name->function, function);
	memcpy(symbol->text + function, name->module, module);
	symbol->header.size = ALIGN(sizeof(*symbol) + function + module,
				    STK_ALIGN);
}

void stk_symbol_describe(struct stk_symbol *symbol, u64 address, u32 epoch)
{
	struct stk_name name;
	bool found;

	memset(symbol, 0, STK_SYMBOL_MAX);
	symbol->header.type = STK_REC_SYMBOL;
	symbol->header.size = ALIGN(sizeof(*symbol) + 2, STK_ALIGN);
	symbol->address = address;
	symbol->epoch = epoch;
	if (address != (unsigned long)address)
		return;

	/*
	 * In this order: text that goes away after the first lookup is found by
	 * the second, and text is never reused before it has been retired.
	 */
	found = stk_symbol_lookup(&name, address);
	if (found && stk_symbol_permanent(&name))
		symbol->header.flags = STK_SYMBOL_PERMANENT;
	else
		found = stk_retired_correct(&name, found, address, epoch);
	if (found)
		stk_symbol_fill(symbol, &name);
}
