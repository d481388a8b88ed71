// SPDX-License-Identifier: GPL-2.0
/* The names of kernel addresses, now or in an earlier epoch. */

#include <linux/kernel.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "arch/nofault.h"
#include "base/module_list.h"
#include "symbol/retired.h"
#include "symbol/symbol.h"

static void stk_symbol_begin(struct stk_symbol *symbol, u64 address, u32 epoch)
{
	memset(symbol, 0, STK_SYMBOL_MAX);
	symbol->header.type = STK_REC_SYMBOL;
	symbol->header.size = ALIGN(sizeof(*symbol) + 2, STK_ALIGN);
	symbol->address = address;
	symbol->epoch = epoch;
}

static void stk_symbol_fill(struct stk_symbol *symbol,
			    const struct stk_name *name)
{
	/* kallsyms cuts a name there too. */
	size_t function = strnlen(name->function, KSYM_NAME_LEN - 1) + 1;
	size_t module = strlen(name->module) + 1;

	symbol->start = name->start;
	symbol->size = name->size;
	memcpy(symbol->text, name->function, function - 1);
	memcpy(symbol->text + function, name->module, module);
	symbol->header.size = ALIGN(sizeof(*symbol) + function + module,
				    STK_ALIGN);
}

void stk_symbol_describe(struct stk_symbol *symbol, u64 address, u32 epoch)
{
	struct stk_name name;
	bool found;

	stk_symbol_begin(symbol, address, epoch);
	if (address != (unsigned long)address)
		return;

	/*
	 * In this order: text that goes away after the first lookup is found by
	 * the second, and text is never reused before it has been retired.
	 */
	found = IS_ENABLED(CONFIG_KALLSYMS) ?
			stk_symbol_lookup(&name, address) :
			stk_module_list_find(&name, address);
	if (found && stk_symbol_permanent(&name))
		symbol->header.flags = STK_SYMBOL_PERMANENT;
	else
		found = stk_retired_correct(&name, found, address, epoch);
	if (!found)
		return;
	if (*name.module && stk_retired_unloaded(name.module, epoch))
		symbol->header.flags |= STK_SYMBOL_UNLOADED;
	stk_symbol_fill(symbol, &name);
}

static bool stk_symbol_stayed(u64 address, u32 size, u32 epoch,
			      struct stk_symbol *then, struct stk_symbol *now)
{
	stk_symbol_describe(then, address, epoch);
	stk_symbol_describe(now, address, stk_epoch_now());
	return IS_ENABLED(CONFIG_KALLSYMS) && then->size &&
	       address + size <= then->start + then->size &&
	       then->start == now->start && then->size == now->size &&
	       !memcmp(then->text, now->text, STK_SYMBOL_MAX - sizeof(*now));
}

int stk_symbol_read_code(void *to, u64 address, u32 size, u32 epoch)
{
	void *symbols = kmalloc(2 * STK_SYMBOL_MAX, GFP_KERNEL);
	bool ok;

	if (!symbols)
		return -ENOMEM;
	ok = stk_symbol_stayed(address, size, epoch, symbols,
			       symbols + STK_SYMBOL_MAX) &&
	     stk_read_pages(to, address, size);
	/* Its module may have gone meanwhile. */
	ok = ok && stk_symbol_stayed(address, size, epoch, symbols,
				     symbols + STK_SYMBOL_MAX);
	kfree(symbols);
	/* Last, and in any case: the next build may have a function of the same name and size there. */
	if (STK_HAS_PART(TREES) && address == (unsigned long)address &&
	    stk_retired_read(to, address, size, epoch))
		return 0;
	return ok ? 0 : -ENOENT;
}

const char *stk_symbol_in_text(const struct mod_kallsyms *kallsyms,
			       const Elf_Sym *sym, unsigned long start,
			       unsigned long size)
{
	const char *name = kallsyms->strtab + sym->st_name;

	/* kallsyms passes over local labels and ARM's mapping symbols too. */
	if (sym->st_value - start >= size || !*name || *name == '$' ||
	    strstarts(name, ".L"))
		return NULL;
	return name;
}

bool stk_module_has_text(const struct module *mod, bool with_init,
			 unsigned long address)
{
	unsigned long start, size;

	stk_module_text(mod, false, &start, &size);
	if (with_init && address - start >= size)
		stk_module_text(mod, true, &start, &size);
	return address - start < size;
}

const char *stk_module_function(struct module *mod, bool with_init,
				unsigned int index)
{
	const struct mod_kallsyms *kallsyms = stk_module_symbols(mod,
								 with_init);
	const Elf_Sym *sym = &kallsyms->symtab[index];

	if (!stk_module_has_text(mod, with_init, sym->st_value))
		return NULL;
	return stk_symbol_in_text(kallsyms, sym, 0, ULONG_MAX);
}

int stk_symbol_list_module(struct module *mod, bool with_init,
			   const char *prefix, unsigned int *index,
			   struct stk_symbol *symbol, struct sk_buff *reply)
{
	const struct mod_kallsyms *kallsyms = stk_module_symbols(mod,
								 with_init);
	struct stk_name name = { .module = mod->name };
	size_t length = strlen(prefix);

	for (; kallsyms && *index < kallsyms->num_symtab; ++*index) {
		const Elf_Sym *sym = &kallsyms->symtab[*index];

		if (length && kallsyms->strtab[sym->st_name] != *prefix)
			continue;
		name.function = stk_module_function(mod, with_init, *index);
		if (!name.function || strncmp(name.function, prefix, length))
			continue;

		name.start = stk_sym_address(sym);
		stk_symbol_begin(symbol, name.start, 0);
		stk_symbol_fill(symbol, &name);
		if (nla_append(reply, symbol->header.size, symbol))
			return -E2BIG;
	}
	return 0;
}

/* A module leaves the kset before its memory is freed. */
int stk_symbol_search_modules(const char *prefix, struct sk_buff *reply)
{
	struct kset *modules = stk_module_kset();
	struct module_kobject *entry;
	struct stk_symbol *symbol;
	int err = 0;

	if (!modules)
		return -EOPNOTSUPP;
	symbol = kmalloc(STK_SYMBOL_MAX, GFP_KERNEL);
	if (!symbol)
		return -ENOMEM;

	spin_lock(&modules->list_lock);
	list_for_each_entry(entry, &modules->list, kobj.entry) {
		unsigned int index = 0;

		/* Code that is built in has an entry for its parameters. */
		if (entry->mod && !err)
			err = stk_symbol_list_module(entry->mod, false, prefix,
						     &index, symbol, reply);
	}
	spin_unlock(&modules->list_lock);
	kfree(symbol);
	return err;
}
