// SPDX-License-Identifier: GPL-2.0
/* Finds a function's code and its source lines. */
#include "view/annotate/text.h"
#include "debuginfo/image.h"
#include "elf/symbols.h"
#include "runtime/runtime.h"
#include "util/error.h"

/* A symbol's size is a number in a file, and may be any. */
#define MAX_FUNCTION (16 << 20)

static enum instruction_set set_of_object(struct object *object, u64 address)
{
	const struct elf_symbol *symbol = symbols_find(object, address);

	switch (object->header.e_machine) {
	case EM_X86_64:
		return SET_X86_64;
	case EM_386:
		return SET_I386;
	case EM_AARCH64:
		return SET_ARM64;
	case EM_ARM:
		return symbol && symbol->is_thumb ? SET_THUMB : SET_ARM;
	default:
		return SET_UNKNOWN;
	}
}

static int refuse_missing(const struct object *object)
{
	struct buf __free(buf) id = {};
	size_t i;

	for (i = 0; i < object->build_id.size; i++)
		buf_add_hex(&id, (u8)object->build_id.data[i], 2);
	return fail(
		"it needs %s as it was traced%s%s; put a copy in a directory, and name that with --sysroot",
		object->path, id.size ? ", with build id " : "", buf_str(&id));
}

static int load_from_file(struct text *text, const struct body *body)
{
	struct object *object = body->object;

	if (!object)
		return fail("its code was made at run time, and is in no file");
	if (!runtime_load(object))
		return refuse_missing(object);
	if (body->size > MAX_FUNCTION ||
	    !object_address(object, body->in_file, &text->address) ||
	    !object_read(object, text->address,
			 buf_extend(&text->code, body->size), body->size))
		return fail(
			"its code is not in %s; use the whole program, not only its debug info",
			object->path);
	text->object = object;
	text->set = set_of_object(object, text->address);
	if (!object->runtime && !object_dwarf(object))
		buf_printf(
			&text->no_lines,
			"there is no DWARF for %s; install its debug info, or build it with -g",
			object->path);
	return 0;
}

static enum instruction_set set_of_kernel(const struct settings *settings)
{
	const char *machine = settings_get(settings, "machine");

	if (!strcmp(machine, "x86_64"))
		return SET_X86_64;
	if (!strcmp(machine, "aarch64"))
		return SET_ARM64;
	if (*machine == 'i' && strstr(machine, "86"))
		return SET_I386;
	return strncmp(machine, "arm", 3) ? SET_UNKNOWN : SET_ARM;
}

static void find_kernel_lines(struct text *text, struct insn_hist *insn_hist,
			      const struct body *body,
			      const struct rec_code *code)
{
	const char *module = body->function->module;
	const struct image_symbol *symbol;
	struct image *image;

	insn_hist->debug.sysroot = insn_hist->view->sysroot;
	insn_hist->debug.release = settings_get(&insn_hist->view->settings,
						"release");
	debug_set_build_id(&insn_hist->debug, module, code->data,
			   code->build_id_size);
	image = image_get(&insn_hist->debug, module);
	if (image_need_dwarf(image)) {
		buf_printf(&text->no_lines, "they are in %s%s, and %s",
			   *module ? module : "vmlinux", *module ? ".ko" : "",
			   error_message());
		return;
	}
	symbol = image_find_symbol(image, body->function->name, code->start,
				   code->size);
	if (!symbol) {
		buf_add_str(&text->no_lines,
			    "its file has no function of that name, or several");
		return;
	}
	text->dwarf = image->dwarf;
	text->in_dwarf = symbol->address;
}

static int load_from_recording(struct text *text, struct insn_hist *insn_hist,
			       const struct body *body)
{
	const struct rec_code *code = insn_hist_code(insn_hist, body);

	if (!code)
		return fail(
			"the recording lacks its code; record with 'stkctl profile -o FILE', while its module stays loaded and kernel.kptr_restrict is below 2");
	buf_add(&text->code, code->data + code->build_id_size, code->size);
	text->address = code->start;
	text->set = set_of_kernel(&insn_hist->view->settings);
	if (text->set == SET_ARM && code->header.flags & CODE_THUMB) {
		text->set = SET_THUMB;
		if (code->start & 1)
			return fail(
				"this kernel's symbol for it has the Thumb bit, so its first byte was not recorded; use objdump");
	}
	find_kernel_lines(text, insn_hist, body, code);
	return 0;
}

int text_load(struct text *text, struct insn_hist *insn_hist,
	      const struct body *body)
{
	return body->is_user ? load_from_file(text, body) :
			       load_from_recording(text, insn_hist, body);
}

struct source_place text_line(const struct text *text, u32 offset)
{
	struct source_place place = {};
	struct buf __free(buf) places = {};
	Dwarf_Die unit;

	if (text->object)
		runtime_find_lines(text->object, text->address + offset,
				   &places);
	else if (text->dwarf &&
		 lines_find_unit(text->dwarf, text->in_dwarf + offset, &unit))
		place = lines_in_unit(&unit, text->in_dwarf + offset);
	if (places.size)
		memcpy(&place, places.data, sizeof(place));
	return place;
}

void text_name(const struct text *text, u64 address, struct buf *name)
{
	const struct elf_symbol *symbol =
		text->object ? symbols_find(text->object, address) : NULL;

	if (symbol && symbol->address == address)
		demangle(name, symbol->name, false);
}

void text_free(struct text *text)
{
	buf_free(&text->code);
	buf_free(&text->no_lines);
}
