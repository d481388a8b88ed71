/* SPDX-License-Identifier: GPL-2.0 */
/* The names of addresses and the functions of loaded modules, without a pass over /proc/kallsyms. */
#ifndef STKCTL_MODULE_SYMBOLS_H
#define STKCTL_MODULE_SYMBOLS_H

#include "module/netlink.h"
#include "symbol/match.h"

/* Appends a struct stk_symbol for as many of @addresses as one reply holds. */
int module_symbols_at(struct netlink *nl, const u64 *addresses, size_t count,
		      u32 epoch, struct buf *symbols);

/* Offers the functions that begin with its prefix to @target. False if that failed. */
bool module_symbols_offer(struct netlink *nl, struct target *target);

/* Whether a module has a function @name at @address now. */
bool module_symbols_have(struct netlink *nl, const char *name, u64 address);

#endif /* STKCTL_MODULE_SYMBOLS_H */
