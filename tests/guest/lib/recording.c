// SPDX-License-Identifier: GPL-2.0
/* Reading what the module put in a recording; docs/recording.md has the layout. */
#include "base.h"
#include "recording.h"

#define FILE_HEADER 16

#define for_each_header(header, start, end)               \
	for (struct stk_header *header = (void *)(start); \
	     (char *)header < (end);                      \
	     header = (void *)((char *)header + header->size))

static void add_parts(struct parts *parts, struct stk_header *record,
		      enum stk_part_type type)
{
	for_each_header(part, (struct stk_event *)record + 1,
			(char *)record + record->size) {
		if (part->type == type)
			*APPEND(parts->at, parts->n) = part;
	}
}

struct parts recorded_parts(const char *path, enum stk_part_type type)
{
	FILE *file = fopen(path, "r");
	struct parts parts = {};
	uint32_t block[4];

	if (!file || fseek(file, FILE_HEADER, SEEK_SET))
		die("can't read %s", path);
	while (fread(block, sizeof(block), 1, file)) {
		char *records = zeroed(block[0]);

		if (fread(records, 1, block[0], file) != block[0])
			die("%s is cut off", path);
		for_each_header(record, records, records + block[0]) {
			if (record->type == STK_REC_EVENT)
				add_parts(&parts, record, type);
		}
	}
	fclose(file);
	return parts;
}
