/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Before Linux 5.6, 32-bit ARM keeps the unwind table of a module's init text after freeing that
 * text. The next module often lands there, and the unwinder then applies the stale table to its
 * functions, which gives wrong frames. Removing a table is not exported, so stk empties its range.
 */
#ifndef STK_COMPAT_INIT_UNWIND_H
#define STK_COMPAT_INIT_UNWIND_H

#include <linux/module.h>

/* The kernel had its own cure before it renamed this function in Linux 5.8. */
#if defined(CONFIG_ARM_UNWIND) && !defined(HAVE_COPY_NOFAULT)
#include <asm/unwind.h>

/* For a module that has finished its init. */
static inline void stk_init_unwind_drop(struct module *mod)
{
	struct unwind_table *table = mod->arch.unwind[ARM_SEC_INIT];

	if (table)
		WRITE_ONCE(table->end_addr, table->begin_addr);
}

/* A module leaves the kset before its tables are freed. */
static inline void stk_init_unwind_drop_all(void)
{
	struct kset *modules = stk_module_kset();
	struct module_kobject *entry;

	if (!modules)
		return;
	spin_lock(&modules->list_lock);
	list_for_each_entry(entry, &modules->list, kobj.entry) {
		if (entry->mod && entry->mod->state == MODULE_STATE_LIVE)
			stk_init_unwind_drop(entry->mod);
	}
	spin_unlock(&modules->list_lock);
}
#else
#define stk_init_unwind_drop(mod) ((void)0)
#define stk_init_unwind_drop_all() ((void)0)
#endif

#endif /* STK_COMPAT_INIT_UNWIND_H */
