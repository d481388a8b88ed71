// SPDX-License-Identifier: GPL-2.0
/* Builds the record that names a frame. */
#include "runtime/runtime.h"
#include "record/record.h"
#include "record/limits.h"
#include "unwind/describe.h"
#include "debuginfo/lines.h"
#include "elf/symbols.h"

static struct rec_frame *head_of(struct buf *buf)
{
	return (void *)buf->data;
}

/* Ends the string that is being added. A file's names may have any length. */
static void end_string(struct buf *buf)
{
	size_t start = buf->size;

	while (start > sizeof(struct rec_frame) && buf->data[start - 1])
		start--;
	buf->size = min_u64(buf->size, start + MAX_USER_NAME);
	buf_add_char(buf, '\0');
}

/* The function's name has just been added. */
static void end_place(struct buf *buf, const char *source, u32 line)
{
	end_string(buf);
	buf_add_str(buf, source ?: "");
	end_string(buf);
	buf_add_dec(buf, line, 1);
	buf_add_char(buf, '\0');
	head_of(buf)->nr_places++;
}

static void set_extent(struct buf *buf, u64 offset, u64 size)
{
	head_of(buf)->offset = offset;
	head_of(buf)->size = min_u64(size, UINT32_MAX);
}

static void describe_code(struct buf *buf, struct object *object, u64 pc,
			  bool is_return, bool with_lines)
{
	const struct elf_symbol *symbol = symbols_find(object, pc - is_return);
	struct source_place outer = {}, *place;
	struct buf __free(buf) places = {};
	struct runtime_place known;

	if (with_lines)
		runtime_find_lines(object, pc - is_return, &places);
	buf_for_each(place, &places) {
		outer = *place;
		if (place->function &&
		    head_of(buf)->nr_places < MAX_PLACES - 1) {
			demangle(buf, place->function, true);
			end_place(buf, place->file, place->line);
		}
	}

	if (runtime_find(object, pc - is_return, &known)) {
		set_extent(buf, pc - known.entry, known.end - known.entry);
		buf_add_str(buf, known.function);
	} else if (object_is_stub(object, pc - is_return)) {
		set_extent(buf, 0, 1);
		buf_add_str(buf, "[plt]");
	} else if (symbol) {
		set_extent(buf, pc - symbol->address, symbol->size);
		demangle(buf, symbol->name, true);
	} else {
		set_extent(buf, pc, 0);
	}
	end_place(buf, outer.file, outer.line);
}

const struct stk_header *describe_frame(struct buf *buf,
					const struct rec_frame *head,
					struct object *object,
					const struct jit_symbol *jit,
					bool with_lines)
{
	bool is_return = head->header.flags & FRAME_RETURN;
	u64 address;

	buf->size = 0;
	buf_add(buf, head, sizeof(*head));
	head_of(buf)->nr_places = 0;
	buf_add_str(buf, object ? object->path : "");
	buf_add_char(buf, '\0');

	if (head->header.flags & FRAME_SIGNAL) {
		buf_add_str(buf, SIGNAL_FRAME_NAME);
		end_place(buf, NULL, 0);
	} else if (jit) {
		set_extent(buf, head->address - jit->address, jit->size);
		buf_add_str(buf, jit->name);
		end_place(buf, NULL, 0);
	} else if (object && runtime_load(object) &&
		   object_address(object, head->in_file - is_return,
				  &address)) {
		describe_code(buf, object, address + is_return, is_return,
			      with_lines);
	} else {
		end_place(buf, NULL, 0);
	}
	record_seal(buf, REC_FRAME);
	head_of(buf)->header.flags = head->header.flags;
	return &head_of(buf)->header;
}
