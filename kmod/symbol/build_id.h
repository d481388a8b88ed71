/* SPDX-License-Identifier: GPL-2.0 */
/* The build id of a module. */
#ifndef STK_SYMBOL_BUILD_ID_H
#define STK_SYMBOL_BUILD_ID_H

#include <linux/elf.h>
#include <linux/module.h>

/* The note of a build id, whose bytes follow. */
struct stk_build_id {
	struct elf_note note;
	u32 owner;
};

/* NULL if it has none. It lasts as long as @mod. */
const struct stk_build_id *stk_build_id_find(const struct module *mod);

#endif /* STK_SYMBOL_BUILD_ID_H */
