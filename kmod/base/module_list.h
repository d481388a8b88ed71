/* SPDX-License-Identifier: GPL-2.0 */
/* The modules that are loaded. Only a kernel without kallsyms has these functions built. */
#ifndef STK_BASE_MODULE_LIST_H
#define STK_BASE_MODULE_LIST_H

#include "base/kallsyms.h"

/* These may sleep. */
int stk_module_list_init(void);
void stk_module_list_exit(void);

/*
 * Whether @address is in the text of a module. If @name is not NULL, it gets all of that
 * text as one function. Any context.
 */
bool stk_module_list_find(struct stk_name *name, unsigned long address);

#endif /* STK_BASE_MODULE_LIST_H */
