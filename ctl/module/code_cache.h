/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the kernel's functions through the module, and keeps those of one epoch. */
#ifndef STKCTL_MODULE_CODE_CACHE_H
#define STKCTL_MODULE_CODE_CACHE_H

#include "arch/code_reader.h"
#include "module/netlink.h"
#include "record/symtab.h"

/* Empty when zeroed. */
struct code_cache {
	struct code_reader reader;
	struct netlink *nl;
	u32 epoch;
	struct symtab symbols;
	struct map code; /* a struct buf, by start */
	struct code_piece latest;
};

/* The reader of the code that was there in @epoch. */
struct code_reader *code_cache_reader(struct code_cache *cache,
				      struct netlink *nl, u32 epoch);
void code_cache_free(struct code_cache *cache);

#endif /* STKCTL_MODULE_CODE_CACHE_H */
