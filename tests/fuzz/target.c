// SPDX-License-Identifier: GPL-2.0
/* A word of a command line: as a target, a number, a time, a size, and the item of a list. */
#include <stdlib.h>

#include "module/filter.h"
#include "target/target.h"
#include "lib/fuzz.h"
#include "util/parse.h"

static void try_target(const char *text, unsigned int flags)
{
	const struct ksym symbols[] = {
		{ "1000", 'T', "vfs_read", "" },
		{ "1000", 't', "vfs_read.isra.0", "" },
		{ "2000", 't', "aaaaaaaaaaaaaaaaaaaaaaaa.part.1", "snd_pcm" },
		{ "3000", 't', text, text },
	};
	const struct match *match;
	struct target target;
	struct buf label = {};

	if (fuzz_ok(target_parse(&target, text, STK_HOOK_ENTRY, flags))) {
		for (size_t i = 0; i < ARRAY_SIZE(symbols); i++)
			target_offer(&target, &symbols[i]);
		target_settle(&target, 0x3000, 0x4000);
		buf_for_each(match, &target.matches)
			target_label(&target, match, &label);
	}
	buf_free(&label);
	target_free(&target);
}

void fuzz(const u8 *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct filter filter = {};
	u64 value;

	try_target(text, 0);
	try_target(text, TARGET_FUNCTION | TARGET_KERNEL | TARGET_PARTS);
	try_target(text, TARGET_REGEX);

	parse_number(text, &value);
	fuzz_require(!parse_time(text, &value) || value <= INT64_MAX);
	fuzz_require(!parse_size(text, &value) || value <= INT64_MAX);
	fuzz_require(!parse_fraction(text, 100, &value) || value <= INT64_MAX);

	for (char *rest = text; rest;) {
		const char *item = strsep(&rest, ",");

		filter_add_pid(&filter, item);
		filter_add_comm(&filter, item);
		filter_add_cpus(&filter, item);
	}
	filter_free(&filter);
	free(text);
}
