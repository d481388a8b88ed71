/* SPDX-License-Identifier: GPL-2.0 */
/* Names of generated code, from the perf-PID.map that its process writes. */
#ifndef STKCTL_RUNTIME_JIT_JIT_H
#define STKCTL_RUNTIME_JIT_JIT_H

#include "elf/search_path.h"
#include "util/buf.h"

struct jit_symbol {
	u64 address;
	u64 size;
	char *name;
};

/* Empty when zeroed. */
struct jit_map {
	struct buf symbols; /* in the order of the file */
	u64 read; /* bytes of whole lines */
	u64 nr_lines, nr_bad_lines;
	u64 rests_until; /* a remote file is not read for each address */
};

/* Reads what has been added to the file. */
void jit_update(struct jit_map *map, const struct search_path *search, u32 pid);
/* Among the symbols from the @first on. The result lasts until the next update. */
const struct jit_symbol *jit_find_since(const struct jit_map *map, size_t first,
					u64 address);
/* Updates the map, and looks among all. */
const struct jit_symbol *jit_find(struct jit_map *map,
				  const struct search_path *search, u32 pid,
				  u64 address);
void jit_free(struct jit_map *map);

#endif /* STKCTL_RUNTIME_JIT_JIT_H */
