/* SPDX-License-Identifier: GPL-2.0 */
/* What struct module holds. */
#ifndef STK_COMPAT_MODULES_H
#define STK_COMPAT_MODULES_H

#include <linux/module.h>

/* The text of a module, or the part of it that is freed after its init. */
static inline void stk_module_text(const struct module *mod, bool init,
				   unsigned long *start, unsigned long *size)
{
#ifdef HAVE_MODULE_MEM
	*start = (unsigned long)mod->mem[init ? MOD_INIT_TEXT : MOD_TEXT].base;
	*size = mod->mem[init ? MOD_INIT_TEXT : MOD_TEXT].size;
#else
	*start =
		(unsigned long)(init ? mod->init_layout : mod->core_layout).base;
	*size = (init ? mod->init_layout : mod->core_layout).text_size;
#endif
}

/* As kallsyms has it. Thumb-2 sets a bit in the value of a function. */
static inline unsigned long stk_sym_address(const Elf_Sym *sym)
{
#ifdef HAVE_ARCH_KALLSYMS_SYMBOL_VALUE
	return kallsyms_symbol_value(sym);
#else
	return sym->st_value;
#endif
}

/* Its read-only data, which has its notes. */
static inline void stk_module_rodata(const struct module *mod,
				     const void **start, unsigned long *size)
{
#ifdef HAVE_MODULE_MEM
	*start = mod->mem[MOD_RODATA].base;
	*size = mod->mem[MOD_RODATA].size;
#else
	*start = mod->core_layout.base + mod->core_layout.text_size;
	*size = mod->core_layout.ro_size - mod->core_layout.text_size;
#endif
}

/*
 * Its symbols, or NULL. Those of the init text are freed once the module has been
 * announced as live or going, so ask for them only while that can't happen.
 */
static inline const struct mod_kallsyms *stk_module_symbols(struct module *mod,
							    bool with_init)
{
#ifdef CONFIG_KALLSYMS
	return with_init ? (__force struct mod_kallsyms *)mod->kallsyms :
			   &mod->core_kallsyms;
#else
	return NULL;
#endif
}

/* The kernel's list of modules is private; this one is in /sys/module. Or NULL. */
static inline struct kset *stk_module_kset(void)
{
	return THIS_MODULE->mkobj.kobj.kset;
}

#endif /* STK_COMPAT_MODULES_H */
