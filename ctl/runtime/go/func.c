// SPDX-License-Identifier: GPL-2.0
/* Decodes what the table holds on one Go function. */
#include "runtime/go/func.h"

/* Far above what a compiler makes; they bound the work on a hostile table. */
#define MAX_NAME (64 << 10)
#define MAX_STEPS (1 << 20)

/* Offsets in a function's record. Its last four bytes hold the id and flags. */
#define FUNC_ENTRY 0
#define FUNC_NAME 4
#define FUNC_FRAME_SIZES 16
#define FUNC_FILES 20
#define FUNC_LINES 24
#define FUNC_NR_PCDATA 28
#define FUNC_UNIT 32

#define FLAG_OUTERMOST (1 << 0)
#define FLAG_MOVES_STACK (1 << 1)

static const char *string_at(const struct go_bytes *bytes, u32 offset)
{
	if (offset >= bytes->size ||
	    !memchr(bytes->data + offset, 0,
		    min_u64(bytes->size - offset, MAX_NAME)))
		return NULL;
	return (const char *)bytes->data + offset;
}

const char *go_func_name(const struct go_table *table, u32 offset)
{
	return string_at(&table->names, offset);
}

/* The records follow an index of pairs: an entry, and its record's offset. */
static u64 entry_at(const struct go_table *table, u32 index)
{
	return table->text + go_u32(table->funcs.data + index * 8ULL);
}

bool go_func_at(const struct go_table *table, u32 index, struct go_func *func)
{
	u64 offset = go_u32(table->funcs.data + index * 8ULL + 4);
	u64 size = table->is_before_1_20 ? 40 : 44;
	const u8 *record, *tail;

	if (offset + size > table->funcs.size)
		return false;
	record = table->funcs.data + offset;
	tail = record + size - 4;
	*func = (struct go_func){
		.name = go_func_name(table, go_u32(record + FUNC_NAME)),
		.entry = entry_at(table, index),
		.end = entry_at(table, index + 1),
		.id = tail[0],
		.is_outermost = tail[1] & FLAG_OUTERMOST,
		.moves_stack = tail[1] & FLAG_MOVES_STACK,
		.record = record,
		.pcdata = record + size,
		.nr_pcdata = go_u32(record + FUNC_NR_PCDATA),
		.nr_funcdata = tail[3],
	};
	size += 4 * ((u64)func->nr_pcdata + func->nr_funcdata);
	return func->name && offset + size <= table->funcs.size &&
	       func->entry == table->text + go_u32(record + FUNC_ENTRY);
}

bool go_func_find(const struct go_table *table, u64 pc, struct go_func *func)
{
	u32 low = 0, high = table->nr_funcs;

	if (pc < entry_at(table, low) || pc >= entry_at(table, high))
		return false;
	while (high - low > 1) {
		u32 middle = low + (high - low) / 2;

		if (entry_at(table, middle) <= pc)
			low = middle;
		else
			high = middle;
	}
	return go_func_at(table, low, func);
}

static bool take_varint(const struct go_bytes *bytes, u64 *at, u32 *value)
{
	unsigned int shift;

	*value = 0;
	for (shift = 0; shift < 32 && *at < bytes->size; shift += 7) {
		u8 byte = bytes->data[(*at)++];

		*value |= (u32)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

/*
 * A program is a list of pairs: a change to the value, with its sign in the
 * lowest bit, and the length of the code that has the new value.
 */
static s32 run_program(struct go_table *table, const struct go_func *func,
		       const u8 *offset, u64 pc)
{
	u64 unit = table->image.abi->insn_unit;
	u64 at = go_u32(offset), reached = func->entry;
	u32 value = -1, change, length, step;

	for (step = 0; at && step < MAX_STEPS; step++) {
		table->steps++;
		if (!take_varint(&table->programs, &at, &change) ||
		    (!change && step) ||
		    !take_varint(&table->programs, &at, &length))
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		reached += length * unit;
		if (pc < reached)
			return value;
	}
	return -1;
}

s32 go_func_frame_size(struct go_table *table, const struct go_func *func,
		       u64 pc)
{
	return run_program(table, func, func->record + FUNC_FRAME_SIZES, pc);
}

s32 go_func_value(struct go_table *table, const struct go_func *func, u32 index,
		  u64 pc)
{
	if (index >= func->nr_pcdata)
		return -1;
	return run_program(table, func, func->pcdata + 4 * index, pc);
}

bool go_func_data(const struct go_func *func, u32 index, u32 *offset)
{
	if (index >= func->nr_funcdata)
		return false;
	*offset = go_u32(func->pcdata + 4 * ((u64)func->nr_pcdata + index));
	return *offset != UINT32_MAX;
}

const char *go_func_source(struct go_table *table, const struct go_func *func,
			   u64 pc, u32 *line)
{
	s32 file = run_program(table, func, func->record + FUNC_FILES, pc);
	s32 number = run_program(table, func, func->record + FUNC_LINES, pc);
	u64 slot = 4 * ((u64)go_u32(func->record + FUNC_UNIT) + (u32)file);
	const char *source = NULL;

	if (file >= 0 && number >= 0 && slot + 4 <= table->units.size)
		source = string_at(&table->files,
				   go_u32(table->units.data + slot));
	*line = source ? number : 0;
	return source ?: "?";
}
