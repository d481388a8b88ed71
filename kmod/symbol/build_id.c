// SPDX-License-Identifier: GPL-2.0
/* Finds the build id in a module's memory. */

#include "symbol/build_id.h"

#define STK_NOTE_BUILD_ID 3
#define STK_NOTE_GNU 0x00554e47 /* "GNU", read as little-endian */

/*
 * /sys/module has the note only later, and struct module only with an option. The search
 * crosses the gaps that KASAN leaves between constants.
 */
noinline __no_sanitize_address const struct stk_build_id *stk_build_id_find(
	const struct module *mod)
{
	const void *at, *end;
	unsigned long size;

	stk_module_rodata(mod, &at, &size);
	end = at + size;
	/* Without STRICT_MODULE_RWX, it starts wherever the text has ended. */
	for (at = PTR_ALIGN(at, sizeof(u32));
	     at + sizeof(struct stk_build_id) < end; at += sizeof(u32)) {
		const struct stk_build_id *id = at;

		if (id->owner == (__force u32)cpu_to_le32(STK_NOTE_GNU) &&
		    id->note.n_namesz == sizeof(id->owner) &&
		    id->note.n_type == STK_NOTE_BUILD_ID &&
		    id->note.n_descsz <= U8_MAX &&
		    (const void *)(id + 1) + id->note.n_descsz <= end)
			return id;
	}
	return NULL;
}
