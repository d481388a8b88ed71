// SPDX-License-Identifier: GPL-2.0
/* A perf-PID.map, read once half of it has been written, and again when it is whole. */
#include "runtime/jit/jit.h"
#include "lib/fuzz.h"

void fuzz(const u8 *data, size_t size)
{
	const struct search_path search = { .sysroot = fuzz_root() };
	struct jit_map map = {};

	for (size_t halves = 1; halves <= 2; halves++) {
		const struct jit_symbol *symbol;

		fuzz_file("tmp/perf-1.map", data, size * halves / 2);
		symbol = jit_find(&map, &search, 1, 0x1008);
		fuzz_require(!symbol || strlen(symbol->name) < size);
	}
	jit_free(&map);
}
