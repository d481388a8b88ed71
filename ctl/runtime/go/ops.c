// SPDX-License-Identifier: GPL-2.0
/* Finds functions and lines in a Go program's own table, which stripping leaves in. */
#include <stdlib.h>

#include "debuginfo/lines.h"
#include "runtime/go/location.h"
#include "runtime/go/ops.h"

struct go_file {
	struct go_table *table;
	/* Only lines need the program, so it is opened on first use. */
	struct go_program program;
	bool program_tried, is_understood;
};

static void *go_open(struct object *object)
{
	Elf *elf = object->file.elf;
	struct go_table *table = go_made(elf) ? go_table_open(elf) : NULL;
	struct go_file *file;

	if (!table)
		return NULL;
	file = xzalloc(sizeof(*file));
	file->table = table;
	return file;
}

static void go_close(void *data)
{
	struct go_file *file = data;

	go_program_close(&file->program);
	go_table_free(file->table);
	free(file);
}

static bool go_find(struct object *object, u64 address,
		    struct runtime_place *place)
{
	struct go_file *file = object->runtime_data;

	return go_table_find(file->table, address, place);
}

/* NULL unless this version of the runtime can be verified. */
static struct go_program *program_of(struct object *object)
{
	struct go_file *file = object->runtime_data;

	if (!file->program_tried && object->file.fd)
		file->is_understood = !go_program_open(&file->program,
						       object->file.fd);
	file->program_tried = true;
	return file->is_understood ? &file->program : NULL;
}

static bool go_find_lines(struct object *object, u64 address,
			  struct buf *places)
{
	struct go_program *program = program_of(object);
	const struct go_location *location =
		program ? go_location_get(program, address, true) : NULL;
	u32 i;

	if (!location)
		return false;
	for (i = 0; i < location->nr_calls; i++) {
		const struct go_call *call = &location->calls[i];
		struct source_place place = { .file = call->source,
					      .line = call->line };

		if (i + 1 < location->nr_calls)
			place.function = call->function;
		buf_add(places, &place, sizeof(place));
	}
	return true;
}

const struct runtime_ops go_ops = {
	.open = go_open,
	.close = go_close,
	.find = go_find,
	.find_lines = go_find_lines,
};
