// SPDX-License-Identifier: GPL-2.0
/* Follows the compiler's recipe for printing a function's arguments. */
#include "view/goroutines/args.h"

/* The longest that the compiler makes. */
#define MAX_RECIPE 171

/* Any other byte is a value's offset, and its size follows. */
enum {
	TOO_FAR = 0xfb,
	MORE,
	CLOSE,
	OPEN,
	END
};

/* A byte of a function's data, or @fallback. */
static u8 data_byte(const struct go_program *program,
		    const struct go_location *location, u32 index, u64 at,
		    u8 fallback)
{
	const u8 *byte = NULL;
	u32 offset;

	if (go_func_data(&location->func, index, &offset))
		byte = go_image_at(&program->table->image,
				   program->funcdata + offset + at, 1);
	return byte ? *byte : fallback;
}

/*
 * An argument that came in a register has a slot which may never have been
 * written. Such slots are the last, and each has a bit.
 */
static bool is_stale(const struct go_program *program,
		     const struct go_location *location, u8 offset,
		     unsigned int *slot)
{
	unsigned int bit;
	u8 bits;

	if (location->live_args <= 0 ||
	    offset < data_byte(program, location, GO_FUNCDATA_LIVE_ARGS, 0,
			       0xff))
		return false;
	bit = (*slot)++;
	bits = data_byte(program, location, GO_FUNCDATA_LIVE_ARGS,
			 (u64)location->live_args + bit / 8, 0);
	return !(bits & (1 << bit % 8));
}

static void add_value(struct buf *out, struct go_memory *memory, u64 address,
		      u8 size, bool stale)
{
	u64 value;

	/* A sample keeps only some words, and a running function changes them. */
	if (memory->thread ||
	    !go_memory_read(memory, address, min_u64(size, 8), &value)) {
		buf_add_char(out, '_');
		return;
	}
	buf_add_str(out, "0x");
	buf_add_hex(out, value, 1);
	if (stale)
		buf_add_char(out, '?');
}

void go_args_format(struct buf *out, const struct go_location *location,
		    struct go_memory *memory, u64 base)
{
	const struct go_program *program = &memory->runtime->program;
	unsigned int at = 0, slot = 0;
	u8 previous = OPEN;

	while (at < MAX_RECIPE) {
		u8 code = data_byte(program, location, GO_FUNCDATA_ARGS, at++,
				    END);
		u8 size;

		if (code == END)
			break;
		if (code != CLOSE && previous != OPEN)
			buf_add_str(out, ", ");
		previous = code;

		switch (code) {
		case OPEN:
			buf_add_char(out, '{');
			break;
		case CLOSE:
			buf_add_char(out, '}');
			break;
		case MORE:
			buf_add_str(out, "...");
			break;
		case TOO_FAR:
			buf_add_char(out, '_');
			break;
		default:
			size = data_byte(program, location, GO_FUNCDATA_ARGS,
					 at++, 0);
			add_value(out, memory, base + code, size,
				  is_stale(program, location, code, &slot));
		}
	}
}
