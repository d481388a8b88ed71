/* SPDX-License-Identifier: GPL-2.0 */
/* What struct module holds. */
#ifndef STK_COMPAT_MODULES_H
#define STK_COMPAT_MODULES_H

#include <linux/module.h>

#if !defined(HAVE_MODULE_MEM) && !defined(HAVE_MODULE_LAYOUT)
#define within_module(address, mod) \
	(within_module_core(address, mod) || within_module_init(address, mod))
#endif

/* The text of a module, or the part of it that is freed after its init. */
static inline void stk_module_text(const struct module *mod, bool init,
				   unsigned long *start, unsigned long *size)
{
#ifdef HAVE_MODULE_MEM
	*start = (unsigned long)mod->mem[init ? MOD_INIT_TEXT : MOD_TEXT].base;
	*size = mod->mem[init ? MOD_INIT_TEXT : MOD_TEXT].size;
#elif defined(HAVE_MODULE_LAYOUT)
	*start =
		(unsigned long)(init ? mod->init_layout : mod->core_layout).base;
	*size = (init ? mod->init_layout : mod->core_layout).text_size;
#else
	*start = (unsigned long)(init ? mod->module_init : mod->module_core);
	*size = init ? mod->init_text_size : mod->core_text_size;
#endif
}

/* Thumb-2 sets this bit in a pointer to code. stk's addresses are without it. */
#define STK_THUMB_BIT ((unsigned long)IS_ENABLED(CONFIG_THUMB2_KERNEL))

/* That bit, if kallsyms has it in the function at @address: in modules, before Linux 5.0. */
static inline unsigned long stk_kallsyms_bit(unsigned long address)
{
#ifdef HAVE_ARCH_KALLSYMS_SYMBOL_VALUE
	return 0;
#else
	return address < PAGE_OFFSET ? STK_THUMB_BIT : 0;
#endif
}

/* Of a function. */
static inline unsigned long stk_sym_address(const Elf_Sym *sym)
{
	return sym->st_value & ~STK_THUMB_BIT;
}

/* Its read-only data, which has its notes. */
static inline void stk_module_rodata(const struct module *mod,
				     const void **start, unsigned long *size)
{
#ifdef HAVE_MODULE_MEM
	*start = mod->mem[MOD_RODATA].base;
	*size = mod->mem[MOD_RODATA].size;
#elif defined(HAVE_MODULE_LAYOUT)
	*start = mod->core_layout.base + mod->core_layout.text_size;
	*size = mod->core_layout.ro_size - mod->core_layout.text_size;
#else
	*start = mod->module_core + mod->core_text_size;
	*size = mod->core_ro_size - mod->core_text_size;
#endif
}

#ifndef HAVE_MOD_KALLSYMS
struct mod_kallsyms {
	Elf_Sym *symtab;
	unsigned int num_symtab;
	char *strtab;
};
#endif

/*
 * Its symbols, or NULL. Those of the init text are freed once the module has been
 * announced as live or going, so ask for them only while that can't happen. The result
 * lasts until the end of the caller's block.
 */
#if defined(CONFIG_KALLSYMS) && !defined(HAVE_MOD_KALLSYMS)
#define stk_module_symbols(mod, with_init)                              \
	(&(const struct mod_kallsyms){                                  \
		(with_init) ? (mod)->symtab : (mod)->core_symtab,       \
		(with_init) ? (mod)->num_symtab : (mod)->core_num_syms, \
		(with_init) ? (mod)->strtab : (mod)->core_strtab })
#else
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
#endif

/* The kernel's list of modules is private; this one is in /sys/module. Or NULL. */
static inline struct kset *stk_module_kset(void)
{
	return THIS_MODULE->mkobj.kobj.kset;
}

#endif /* STK_COMPAT_MODULES_H */
