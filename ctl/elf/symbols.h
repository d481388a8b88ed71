/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of a loaded object, from all the symbol tables that it has. */
#ifndef STKCTL_ELF_SYMBOLS_H
#define STKCTL_ELF_SYMBOLS_H

#include "elf/object.h"

struct elf_symbol {
	u64 address;
	u64 size;
	const char *name; /* may end in "@VERSION" */
	u32 rank; /* among the names of one address, the lowest is shown */
	bool is_thumb;
	bool is_indirect; /* it picks the real function when a program starts */
};

/* All of them, as struct elf_symbol, by address and rank. */
const struct buf *symbols_all(struct object *object);

/* The one that holds @address, or NULL. */
const struct elf_symbol *symbols_find(struct object *object, u64 address);

/* How many of the sorted @items, which begin with a u64 address, are not above @address. */
size_t symbols_up_to(const struct buf *items, size_t item_size, u64 address);

/* Appends @name without its version, and demangled if it is C++ or Rust. */
void demangle(struct buf *out, const char *name, bool with_parameters);

#endif /* STKCTL_ELF_SYMBOLS_H */
