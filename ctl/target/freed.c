// SPDX-License-Identifier: GPL-2.0
/*
 * ftrace keeps the names of a module's init functions, and /proc/kallsyms lists them like
 * any other. Their addresses may belong to another module by now.
 */
#include <limits.h>
#include <stdio.h>

#include "target/freed.h"
#include "record/record.h"
#include "util/file.h"
#include "util/map.h"

struct range {
	u64 start;
	u64 end;
};

/*
 * Only the starts of the two kinds of text are told. Of one module's functions, those
 * belong to the init text that have its start as the nearer one below them.
 */
static void read_modules(struct map *ranges)
{
	FILE *modules = fopen("/proc/modules", "re");
	char name[256], state[16], path[PATH_MAX], line[32];
	u64 core;

	while (modules && fscanf(modules, "%255s %*s %*s %*s %15s %llx%*[^\n]",
				 name, state, &core) == 3) {
		struct range *range;

		snprintf(path, sizeof(path),
			 "/sys/module/%s/sections/.init.text", name);
		if (!strcmp(state, "Loading") ||
		    !file_read_line(path, line, sizeof(line)))
			continue;
		range = map_get(ranges, name, strlen(name), sizeof(*range));
		range->start = strtoull(line, NULL, 16);
		range->end = core >= range->start ? core : UINT64_MAX;
	}
	if (modules)
		fclose(modules);
}

void freed_drop(struct target *target)
{
	struct map __free(map) ranges = {};
	bool has_read = false;
	struct match *match;

	buf_for_each(match, &target->matches) {
		const char *module = record_module(match->name);
		const struct range *range;

		if (*module && !has_read) {
			read_modules(&ranges);
			has_read = true;
		}
		range = map_find(&ranges, module, strlen(module));
		if (!range || match->address < range->start ||
		    match->address >= range->end)
			continue;
		match->address = 0;
		target->is_freed = true;
	}
	if (target->is_freed && target->module &&
	    !(target->flags & TARGET_LISTED))
		target->waits = true;
}
