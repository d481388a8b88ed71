// SPDX-License-Identifier: GPL-2.0
/* Finds a Go program's function table, and checks it against its moduledata. */
#include <stdlib.h>

#include "runtime/go/func.h"
#include "util/error.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* Indexes of words in the table's header. */
enum {
	HEADER_NR_FUNCS = 1,
	HEADER_OFFSETS = 4,
	HEADER_WORDS = 9
};

bool go_made(Elf *elf)
{
	return go_section(elf, ".go.buildinfo") ||
	       go_section(elf, ".gopclntab") ||
	       go_section(elf, ".note.go.buildid");
}

static bool is_header(const struct go_image *image, const u8 *header)
{
	const u8 sizes[] = { 0, 0, image->abi->insn_unit, sizeof(u64) };

	return (go_u32(header) == MAGIC_1_18 || go_u32(header) == MAGIC_1_20) &&
	       !memcmp(header + 4, sizes, sizeof(sizes));
}

/* The header has the offset of each part, and moduledata a slice of it. */
static bool take_parts(struct go_table *table, const u8 *module,
		       const u8 *header)
{
	struct go_bytes *parts[] = { &table->names, &table->units,
				     &table->files, &table->programs,
				     &table->funcs };
	u64 base = go_word(module, GO_MODULE_HEADER);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		u64 address = go_word(module, GO_MODULE_SLICES + 3 * i);
		u64 size = go_word(module, GO_MODULE_SLICES + 3 * i + 1);

		if (address != base + go_word(header, HEADER_OFFSETS + i))
			return false;
		/* Linkers disagree on whether this length is in bytes. */
		if (parts[i] == &table->units)
			size = go_word(module, GO_MODULE_SLICES + 3 * (i + 1)) -
			       address;
		parts[i]->data = go_image_at(&table->image, address, size);
		parts[i]->size = size;
		if (!parts[i]->data)
			return false;
	}
	return true;
}

static bool take_module(struct go_table *table, const u8 *module)
{
	const u8 *header = go_image_at(&table->image,
				       go_word(module, GO_MODULE_HEADER),
				       HEADER_WORDS * sizeof(u64));
	u64 count;

	if (!header || !is_header(&table->image, header) ||
	    !take_parts(table, module, header))
		return false;
	count = go_word(header, HEADER_NR_FUNCS);
	if (!count || count >= min_u64(table->funcs.size / 8, UINT32_MAX))
		return false;
	table->nr_funcs = count;
	table->is_before_1_20 = go_u32(header) == MAGIC_1_18;
	table->text = go_word(module, GO_MODULE_TEXT);

	/* This also refuses text that the linker has split, with gaps. */
	return go_word(module, GO_MODULE_MIN_PC) ==
		       table->text + go_u32(table->funcs.data) &&
	       go_word(module, GO_MODULE_MAX_PC) ==
		       table->text + go_u32(table->funcs.data + count * 8);
}

/* No symbol names it in a stripped program, and only of late a section. */
static int find_module(struct go_table *table)
{
	const struct go_image *image = &table->image;
	u64 at;
	size_t i;

	for (i = 0; i < image->nr_segments; i++) {
		const struct go_segment *segment = &image->segments[i];

		if (!segment->copy)
			continue;
		for (at = -segment->address % 8;
		     at + GO_MODULE_WORDS * 8 <= segment->size; at += 8) {
			if (take_module(table, segment->data + at)) {
				table->module = segment->address + at;
				return 0;
			}
		}
	}
	return fail(
		"its Go function table is damaged, or of an unknown version");
}

u64 go_module_word(const struct go_table *table, unsigned int index)
{
	const u8 *word = go_image_at(&table->image, table->module + 8 * index,
				     8);

	return word ? go_word(word, 0) : 0;
}

struct go_table *go_table_open(Elf *elf)
{
	struct go_table *table = xzalloc(sizeof(*table));

	if (go_image_load(&table->image, elf) || find_module(table)) {
		go_table_free(table);
		return NULL;
	}
	return table;
}

void go_table_free(struct go_table *table)
{
	if (table)
		go_image_free(&table->image);
	free(table);
}

/* These leave a goroutine for good, and call from the base of the thread's stack. */
static bool calls_afresh(const char *function)
{
	return !strcmp(function, "runtime.mcall") ||
	       !strcmp(function, "runtime.morestack");
}

bool go_table_find(struct go_table *table, u64 address,
		   struct runtime_place *place)
{
	struct go_func func;
	s32 frame_size;

	if (!go_func_find(table, address, &func))
		return false;
	/* Padding has none, and nor has C code that Go's linker took in. */
	frame_size = go_func_frame_size(table, &func, address);
	if (frame_size < 0)
		return false;
	*place = (struct runtime_place){
		.function = func.name,
		.entry = func.entry,
		.end = func.end,
		.frame_size = frame_size,
		.is_outermost = func.is_outermost,
		.calls_afresh = calls_afresh(func.name),
		.moves_stack = func.moves_stack,
	};
	return true;
}
