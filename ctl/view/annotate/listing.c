// SPDX-License-Identifier: GPL-2.0
/* Prints a function's instructions with their shares and their source lines. */

#include "view/annotate/listing.h"
#include "view/annotate/text.h"
#include "util/error.h"
#include "util/file.h"
#include "view/stack.h"

#define MAX_SOURCE (16 << 20)
#define MAX_SOURCE_LINE 200
#define MARGIN "                    "

struct listing {
	const struct view *view;
	struct printer *out;
	struct body *body;
	struct text text;
	struct disassembler *disassembler;
	struct map sources; /* struct buf, by path */
	struct source_place place; /* of the instruction before */
	struct buf words;
};

static const struct buf *source_file(struct listing *listing, const char *path)
{
	struct buf *file = map_find(&listing->sources, path, strlen(path));
	int fd __free(fd) = -1;

	if (file)
		return file;
	file = map_get(&listing->sources, path, strlen(path), sizeof(*file));
	if (listing->view->sysroot)
		fd = file_open_regular("%s/%s", listing->view->sysroot, path);
	if (fd < 0)
		fd = file_open_regular("%s", path);
	if (fd >= 0)
		file_read(fd, path, file, MAX_SOURCE);
	buf_str(file);
	return file;
}

static void print_source_line(struct listing *listing)
{
	const char *at = source_file(listing, listing->place.file)->data;
	struct printer *out = listing->out;
	char *line __free(pointer) = NULL, *tab;
	u32 number;

	for (number = 1; *at && number < listing->place.line; number++) {
		at = strchrnul(at, '\n');
		at += !!*at;
	}
	at += strspn(at, " \t");
	line = xstrndup(at, min_u64(strcspn(at, "\r\n"), MAX_SOURCE_LINE));
	for (tab = line; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	print_text(out, MARGIN);
	print_string(out, NULL, listing->place.file, 0);
	print_text(out, ":");
	print_uint(out, NULL, listing->place.line, 0);
	print_text(out, *line ? "  " : "");
	print_string(out, NULL, line, 0);
	print_text(out, "\n");
}

static void print_place(struct listing *listing, u32 offset)
{
	struct source_place place = text_line(&listing->text, offset),
			    before = listing->place;

	listing->place = place;
	if (!place.file || !place.line)
		return;
	json_string(listing->out, "file", place.file);
	json_uint(listing->out, "line", place.line);
	if (!is_json(listing->out) &&
	    (place.line != before.line || !before.file ||
	     strcmp(place.file, before.file)))
		print_source_line(listing);
}

static void add_target(struct listing *listing, u64 target)
{
	const struct text *text = &listing->text;
	struct buf __free(buf) name = {};

	if (target - text->address < text->code.size)
		buf_printf(&name, "+0x%llx", target - text->address);
	else
		text_name(text, target, &name);
	if (name.size)
		buf_printf(&listing->words, " <%s>", buf_str(&name));
}

/* Prints what starts at @offset, and ends by @limit. Returns its size. */
static u32 print_instruction(struct listing *listing, u32 offset, u32 limit)
{
	const u64 *value = map_find(&listing->body->values, &offset,
				    sizeof(offset));
	const struct text *text = &listing->text;
	struct printer *out = listing->out;
	u64 target;
	u32 size;

	listing->words.size = 0;
	size = disassemble(listing->disassembler,
			   (const u8 *)text->code.data + offset, limit - offset,
			   text->address + offset, &listing->words, &target);
	if (target)
		add_target(listing, target);

	json_begin(out, "instruction");
	print_place(listing, offset);
	if (value || is_json(out)) {
		print_percent(out, "percent", value ? *value : 0,
			      listing->body->sum, 7);
		print_text(out, " ");
		print_uint(out, "value",
			   value ? meaning_scale(listing->view->meaning,
						 *value) :
				   0,
			   10);
	} else {
		buf_fill(&out->buf, ' ', 18);
	}
	if (is_json(out)) {
		json_uint(out, "offset", offset);
		print_hex(out, "address", text->address + offset, 0);
	} else {
		buf_printf(&out->buf, "  +0x%-5x ", offset);
	}
	print_string(out, "text", buf_str(&listing->words), 0);
	print_end(out);
	return size;
}

static int by_offset(const void *a, const void *b)
{
	return compare_u64(*(const u32 *)map_key(a), *(const u32 *)map_key(b));
}

/* An event came at the start of an instruction, so none is read across that place. */
static void print_instructions(struct listing *listing)
{
	struct map *values = &listing->body->values;
	u32 offset = 0;
	size_t i;

	map_sort(values, by_offset);
	for (i = 0; i <= map_count(values); i++) {
		u32 limit = i < map_count(values) ?
				    *(const u32 *)map_key(map_at(values, i)) :
				    listing->text.code.size;

		while (offset < limit)
			offset += print_instruction(listing, offset, limit);
	}
}

static void print_title(struct listing *listing)
{
	const struct body *body = listing->body;
	struct printer *out = listing->out;

	json_begin(out, "function");
	print_text(out, "# ");
	print_string(out, "function", body->function->name, 0);
	if (*body->function->module) {
		print_string_in(out, " [", body->is_user ? "object" : "module",
				body->function->module, "]");
	}
	print_text(out, " at ");
	print_hex(out, "address", listing->text.address, 0);
	print_uint_in(out, ": ", "value",
		      meaning_scale(listing->view->meaning, body->sum), " ");
	print_string(out, "unit", listing->view->meaning->unit, 0);
	print_text(out, "\n");
	if (listing->text.no_lines.size)
		print_string_in(out, "# No source lines: ", "no_lines",
				buf_str(&listing->text.no_lines), "\n");
	json_end(out);
}

int listing_print(struct insn_hist *insn_hist, struct body *body,
		  struct printer *out)
{
	struct listing listing = { .view = insn_hist->view,
				   .out = out,
				   .body = body };
	int err = text_load(&listing.text, insn_hist, body);

	if (!err)
		err = disassembler_open(&listing.disassembler,
					listing.text.set);
	if (err) {
		error_set("cannot annotate %s: %s", body->function->name,
			  error_message());
	} else {
		print_title(&listing);
		print_instructions(&listing);
	}
	disassembler_close(listing.disassembler);
	text_free(&listing.text);
	map_free_bufs(&listing.sources);
	buf_free(&listing.words);
	return err;
}
