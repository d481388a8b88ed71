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

/* Its symbols, or NULL. From a module notifier: only that task changes them. */
static inline const struct mod_kallsyms *stk_module_symbols(struct module *mod)
{
#ifdef CONFIG_KALLSYMS
	return (__force const struct mod_kallsyms *)mod->kallsyms;
#else
	return NULL;
#endif
}

#endif /* STK_COMPAT_MODULES_H */
