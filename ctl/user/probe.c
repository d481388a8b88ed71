// SPDX-License-Identifier: GPL-2.0
/* Matches a target against a file's functions or its USDT notes. */
#include <fnmatch.h>

#include "go/table.h"
#include "symbol/build_id.h"
#include "user/allocator.h"
#include "user/probe.h"
#include "user/symbols.h"
#include "util/error.h"
#include "util/file.h"

#define NT_STAPSDT 3
#define THUMB \
	"it is Thumb code, where the kernel has no uprobes; build it with -marm"

/* A return probe replaces the return address, which these read, keep or lack. */
static bool needs_return_address(const char *name)
{
	static const char *const patterns[] = {
		"*setjmp",   "*vfork",	     "*getcontext", "*swapcontext",
		"*clone",    "*clone3",	     "_start",	    "_dl_runtime_*",
		"dlopen",    "dlmopen",	     "dlsym",	    "dlvsym",
		"_Unwind_*", "__cxa_*throw", "*_restorer",  "__restore*",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (!fnmatch(patterns[i], name, 0))
			return true;
	}
	return false;
}

static struct match *add_match(struct target *target,
			       const struct object *object, const char *name,
			       u64 address)
{
	u64 offset, again;

	if (!object_offset(object, address, &offset) ||
	    !object_address(object, offset, &again))
		return NULL;
	return target_add_match(target, name, offset);
}

/* C++ and Rust go by the mangled name, or by the other without its parameters. */
static bool function_matches(struct target *target, const char *name,
			     struct buf *text)
{
	struct ksym symbol = { .type = 't' };
	bool is_part;

	text->size = 0;
	buf_add(text, name, strcspn(name, "@"));
	symbol.name = buf_str(text);
	if (target_rejects(&symbol))
		return false;
	if (target_name_matches(target, buf_str(text)))
		return true;
	text->size = target_stem(text->data, &is_part);
	if (is_part)
		return false;
	if (target_name_matches(target, buf_str(text)))
		return true;
	text->size = 0;
	demangle(text, name, false);
	return target_name_matches(target, buf_str(text));
}

static void find_functions(struct target *target, struct object *object)
{
	const struct elf_symbol *symbol;
	struct buf text = {};

	buf_for_each(symbol, symbols_all(object)) {
		enum stk_hook_kind kind = 0;
		struct match *match;

		if (target->flags & TARGET_ALLOCATOR)
			kind = allocator_role(target, symbol->name, &text);
		if (target->flags & TARGET_ALLOCATOR ?
			    !kind :
			    !function_matches(target, symbol->name, &text))
			continue;
		match = add_match(target, object, buf_str(&text),
				  symbol->address);
		if (!match)
			continue;
		match->kind = kind;
		if (symbol->is_thumb)
			match->reason = THUMB;
		else if (symbol->is_indirect)
			match->reason =
				"it only picks one of several versions when a program starts; trace those, by a pattern";
		else if (target->kind == STK_HOOK_RETURN &&
			 needs_return_address(match->name))
			match->reason =
				"it depends on its return address; trace its entry";
	}
	buf_free(&text);
}

/* A note has the probe's address, its base's and its semaphore's, then two names. */
static void take_note(struct target *target, struct object *object,
		      const char *note, size_t size, u64 base)
{
	size_t word = gelf_getclass(object->file.elf) == ELFCLASS64 ? 8 : 4, i;
	const char *provider = note + 3 * word, *end = note + size, *name;
	const struct elf_symbol *function;
	u64 values[3], semaphore = 0;
	struct match *match;

	name = size > 3 * word ? memchr(provider, 0, end - provider) : NULL;
	if (!name)
		return;
	name++;
	if (!memchr(name, 0, end - name) ||
	    !target_name_matches(target, name) ||
	    (target->provider && fnmatch(target->provider, provider, 0)))
		return;
	for (i = 0; i < ARRAY_SIZE(values); i++) {
		u32 narrow;

		memcpy(word == 8 ? (void *)&values[i] : &narrow,
		       note + i * word, word);
		if (word != 8)
			values[i] = narrow;
	}
	/* Prelinking moves sections, and leaves the notes as they were. */
	base = base ? base - values[1] : 0;
	match = add_match(target, object, name, values[0] + base);
	if (!match)
		return;

	function = symbols_find(object, values[0] + base);
	if (object->header.e_machine == EM_ARM &&
	    (!function || function->is_thumb))
		match->reason = THUMB;
	if (values[2] &&
	    (!object_offset(object, values[2] + base, &semaphore) ||
	     semaphore > UINT32_MAX))
		match->reason =
			"its semaphore is not in the file; put it in the section .probes";
	match->semaphore = semaphore;
}

static void find_usdt(struct target *target, struct object *object)
{
	Elf_Data *notes = elf_section(object->file.elf, ".note.stapsdt", NULL);
	size_t at = 0, name, text;
	GElf_Shdr base;
	GElf_Nhdr note;

	if (!elf_section(object->file.elf, ".stapsdt.base", &base))
		base.sh_addr = 0;
	while (notes && (at = gelf_getnote(notes, at, &note, &name, &text))) {
		if (note.n_type == NT_STAPSDT)
			take_note(target, object, (char *)notes->d_buf + text,
				  note.n_descsz, base.sh_addr);
	}
}

static void mark_aliases(struct target *target)
{
	struct match *match, *last = NULL;

	buf_for_each(match, &target->matches) {
		match->is_alias = last && last->address == match->address;
		if (match->is_alias && last->reason)
			match->reason = last->reason;
		last = match;
	}
}

static bool has_exceptions(struct object *object)
{
	Elf_Data *names = elf_section(object->file.elf, ".dynstr", NULL);

	return names &&
	       (memmem(names->d_buf, names->d_size, "__gxx_personality", 17) ||
		memmem(names->d_buf, names->d_size, "__cxa_throw", 11));
}

static int search(struct target *target, struct object *object)
{
	if (!object_load(object))
		return fail("%s is no ELF file; name a program or a library",
			    target->file);
	/* The kernel would decode its instructions as if they were ours. */
	if (!library_is_native(object->fd))
		return fail(
			"%s is for another machine or word size; use a stkctl that was built for it",
			target->file);
	if (target->kind == STK_HOOK_RETURN && go_made(object->file.elf))
		return fail(
			"cannot trace '%s': Go moves its stacks, and a return probe would crash the program; trace the entry",
			target->text);
	if (target->is_usdt)
		find_usdt(target, object);
	else
		find_functions(target, object);
	mark_aliases(target);

	if (!target->matches.size)
		return fail(
			target->is_usdt ?
				"no USDT probe matches '%s'; see 'stkctl list u:%s:*'" :
				"no function matches '%s'; it may be inlined or stripped; see 'stkctl list %s:*'",
			target->text, target->file);
	if (target->kind == STK_HOOK_RETURN && has_exceptions(object))
		notice("%s uses exceptions; one that passes through a probed return aborts the program",
		       target->file);
	return 0;
}

int probe_find(struct target *target, u32 pid, int *fd)
{
	const struct search_path path = { .is_live = true };
	struct object object = { .search = &path, .pid = pid };
	int err = library_open(target->file, pid, fd);

	if (err)
		return err;
	object.fd = *fd;
	object.path = file_path_of(*fd);
	file_version(*fd, &object.size, &object.changed);
	build_id_read(*fd, &object.build_id);
	err = search(target, &object);
	object_free(&object);
	return err;
}
