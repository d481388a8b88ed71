// SPDX-License-Identifier: GPL-2.0
/* Picks the mapping that an event means; <stk/record.h> has the rule. */
#include "unwind/space.h"
#include "util/parse.h"

/* Huge pages, and memory that a JIT compiler maps twice, have a file, but no ELF file. */
static bool is_anonymous(const char *path)
{
	static const char *const handles[] = { "/memfd:", "/anon_hugepage",
					       "/dev/zero", "/SYSV", NULL };

	return !*path || begins_any(path, handles);
}

void space_add(struct space *space, const struct stk_mapping *record)
{
	struct mapping mapping = {
		.start = record->start,
		.end = record->end,
		.offset = record->offset,
		.stamp = record->stamp,
		.file = record->file,
		.flags = record->header.flags,
		.is_anonymous = is_anonymous(record->path),
		.has_path = *record->path == '/',
		.is_uprobes = !record->file &&
			      !strcmp(record->path, "[uprobes]"),
	};

	space->pid = record->pid;
	buf_add(&space->mappings, &mapping, sizeof(mapping));
	map_free(&space->known);
}

const struct mapping *space_find(const struct space *space, u32 stamp,
				 u64 address)
{
	const struct mapping *mapping, *before = NULL, *after = NULL;

	buf_for_each(mapping, &space->mappings) {
		if (address < mapping->start || address >= mapping->end)
			continue;
		if (mapping->stamp > stamp) {
			if (!after || mapping->stamp <= after->stamp)
				after = mapping;
		} else if (!before || mapping->stamp >= before->stamp) {
			before = mapping;
		}
	}
	if (before)
		return before;
	return after && after->flags & STK_MAPPING_FOUND ? after : NULL;
}

void space_free(struct space *space)
{
	buf_free(&space->mappings);
	jit_free(&space->jit);
	space->jit_round = 0;
	space->jit_count = 0;
	map_free(&space->known);
}
