// SPDX-License-Identifier: GPL-2.0
/* The kernel's BTF, and the paths that lead from the parameters of a function "f" in it. */
#include "debuginfo/debug.h"
#include "lib/fuzz.h"

void fuzz(const u8 *data, size_t size)
{
	static const char symbols[] = "ffffffff81000000 T f\n";
	static const char *const paths[] = {
		"$retval", "$arg2",  "p->a",	"p->b[1]", "p->n->n->u",
		"p->z",	   "p[2].s", "p->bits", "p->o->a", "v.a",
		"v.b[3]",  "e",	     "z",
	};
	struct spot spot = { .function = "f", .module = "" };
	struct debug debug = { .live_root = fuzz_root() };
	struct buf lines = {};

	fuzz_file("proc/kallsyms", symbols, strlen(symbols));
	fuzz_file("sys/kernel/btf/vmlinux", data, size);
	fuzz_ok(debug_list(&debug, &spot, &lines));
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct value value = {};

		spot.is_return = !i;
		fuzz_ok(debug_value(&debug, &spot, paths[i], &value));
		buf_free(&value.ops);
	}
	buf_free(&lines);
	debug_free(&debug);
}
