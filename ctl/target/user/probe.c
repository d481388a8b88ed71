// SPDX-License-Identifier: GPL-2.0
/* Matches a target against a file's functions or its USDT notes. */
#include <fnmatch.h>
#include <sys/mman.h>

#include "runtime/runtime.h"
#include "record/build_id.h"
#include "target/user/allocator.h"
#include "target/user/entry.h"
#include "target/user/exits.h"
#include "target/user/probe.h"
#include "elf/symbols.h"
#include "util/error.h"
#include "util/file.h"

#define NT_STAPSDT 3
#define THUMB \
	"it is Thumb code, where the kernel has no uprobes; build it with -marm"

/* The search of one file. */
struct search {
	struct target *target;
	const struct library *library;
	struct binary binary;
	struct map
		hooked; /* by offset: struct match, as its first name has fared */
	probe_add_fn *add;
	void *data;
	struct buf hooks;
};

/* Returns NULL if there is no code at @address. */
static struct match *add_match(struct search *search, const char *name,
			       u64 address)
{
	const struct object *object = search->binary.object;
	struct match *match;
	u64 offset, again;

	if (!object_offset(object, address, &offset) ||
	    !object_address(object, offset, &again))
		return NULL;
	match = target_add_match(search->target, name, offset);
	if (!library_runs(search->library, offset))
		match->reason =
			"the process has moved that code out of its file, as for huge pages, and uprobes need a file; start it without that";
	return match;
}

/* With a @function, which is its address, the match needs its exits too. */
static int hook_match(struct search *search, struct match *match, u64 function,
		      bool is_shared)
{
	struct match *first = map_get(&search->hooked, &match->address,
				      sizeof(match->address), sizeof(*first));
	struct stk_hook hook = { .address = match->address,
				 .offset = match->semaphore,
				 .kind = match->kind ?: search->target->kind };
	int err = 0;

	match->is_alias = first->name;
	if (match->is_alias) {
		match->reason = first->reason;
		match->refusal = first->method ? STK_REFUSAL_DUPLICATE :
						 first->refusal;
		return 0;
	}
	search->hooks.size = 0;
	buf_add(&search->hooks, &hook, sizeof(hook));
	if (!match->reason && function && hook.kind != STK_HOOK_ENTRY &&
	    hook.kind != STK_HOOK_FREE)
		match->reason = exits_find(&search->binary, function, is_shared,
					   &search->hooks);
	if (!match->reason)
		err = search->add(search->data, match, search->library->fd,
				  &search->hooks);
	*first = *match;
	return err;
}

static int add_function(struct search *search, const char *name,
			enum stk_hook_kind kind, u64 address,
			const char *reason, bool is_version)
{
	u64 entry = address;
	struct match *match;

	if (!reason)
		reason = entry_find(&search->binary, &entry);
	match = add_match(search, name, entry);
	if (!match)
		return 0;
	match->kind = kind;
	match->reason = reason ?: match->reason;
	/* Such assembly often jumps into the middle of a related function. */
	return hook_match(search, match, address, is_version);
}

static int add_symbol(struct search *search, const struct elf_symbol *symbol,
		      const char *name, enum stk_hook_kind kind)
{
	struct buf __free(buf) versions = {};
	const u64 *version;
	int err = 0;

	if (symbol->is_thumb || !symbol->is_indirect)
		return add_function(search, name, kind, symbol->address,
				    symbol->is_thumb ? THUMB : NULL, false);
	entry_find_versions(&search->binary, symbol->address, &versions);
	if (!versions.size)
		return add_function(
			search, name, kind, symbol->address,
			"it only picks another function when a program starts, such as one in the vDSO, and stkctl can't tell which; trace a caller",
			false);
	buf_for_each(version, &versions) {
		err = add_function(search, name, kind, *version, NULL, true);
		if (err)
			break;
	}
	return err;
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
	if (ksym_rejects(&symbol))
		return false;
	if (target_name_matches(target, buf_str(text)))
		return true;
	text->size = ksym_stem(text->data, &is_part);
	if (is_part)
		return false;
	if (target_name_matches(target, buf_str(text)))
		return true;
	text->size = 0;
	demangle(text, name, false);
	return target_name_matches(target, buf_str(text));
}

static int find_functions(struct search *search)
{
	struct target *target = search->target;
	const struct elf_symbol *symbol;
	struct buf __free(buf) text = {};
	int err = 0;

	buf_for_each(symbol, symbols_all(search->binary.object)) {
		enum stk_hook_kind kind = 0;

		if (target->flags & TARGET_ALLOCATOR)
			kind = allocator_role(target, symbol->name, &text);
		if (target->flags & TARGET_ALLOCATOR ?
			    !kind :
			    !function_matches(target, symbol->name, &text))
			continue;
		err = add_symbol(search, symbol, buf_str(&text), kind);
		if (err)
			break;
	}
	return err;
}

/* A note has the probe's address, its base's and its semaphore's, then two names. */
static int take_note(struct search *search, const char *note, size_t size,
		     u64 base)
{
	struct object *object = search->binary.object;
	const struct target *target = search->target;
	size_t word = gelf_getclass(object->file.elf) == ELFCLASS64 ? 8 : 4, i;
	const char *provider = note + 3 * word, *end = note + size, *name;
	const struct elf_symbol *function;
	u64 values[3], semaphore = 0;
	struct match *match;

	name = size > 3 * word ? memchr(provider, 0, end - provider) : NULL;
	if (!name)
		return 0;
	name++;
	if (!memchr(name, 0, end - name) ||
	    !target_name_matches(target, name) ||
	    (target->provider && fnmatch(target->provider, provider, 0)))
		return 0;
	for (i = 0; i < ARRAY_SIZE(values); i++) {
		u32 narrow;

		memcpy(word == 8 ? (void *)&values[i] : &narrow,
		       note + i * word, word);
		if (word != 8)
			values[i] = narrow;
	}
	/* Prelinking moves sections, and leaves the notes as they were. */
	base = base ? base - values[1] : 0;
	match = add_match(search, name, values[0] + base);
	if (!match)
		return 0;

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
	return hook_match(search, match, 0, false);
}

static int find_usdt(struct search *search)
{
	const struct object *object = search->binary.object;
	Elf_Data *notes = elf_section(object->file.elf, ".note.stapsdt", NULL);
	size_t at = 0, name, text;
	GElf_Shdr base;
	GElf_Nhdr note;
	int err = 0;

	if (!elf_section(object->file.elf, ".stapsdt.base", &base))
		base.sh_addr = 0;
	while (!err && notes &&
	       (at = gelf_getnote(notes, at, &note, &name, &text))) {
		if (note.n_type == NT_STAPSDT)
			err = take_note(search, (char *)notes->d_buf + text,
					note.n_descsz, base.sh_addr);
	}
	return err;
}

static int check_file(const struct target *target, struct object *object)
{
	if (!runtime_load(object))
		return fail("%s is no ELF file; name a program or a library",
			    target->file);
	/* The kernel would decode its instructions as if they were ours. */
	if (!library_is_native(object->fd))
		return fail(
			"%s is for another machine or word size; use a stkctl that was built for it",
			target->file);
	return 0;
}

static int search_object(struct search *search, struct object *object)
{
	/* The module tries each instruction out in this mapping. */
	void *mapping = mmap(NULL, object->size, PROT_READ, MAP_PRIVATE,
			     object->fd, 0);
	int err;

	if (mapping == MAP_FAILED)
		return fail("cannot map %s: %m", object->path);
	search->binary = (struct binary){ .object = object };
	err = search->target->is_usdt ? find_usdt(search) :
					find_functions(search);
	binary_free(&search->binary);
	map_free(&search->hooked);
	buf_free(&search->hooks);
	munmap(mapping, object->size);
	return err;
}

/* Unless it @is_needed, a file that can't be probed is left out. */
static int search_file(struct search *search, bool is_needed)
{
	const struct search_path path = { .is_live = true };
	const struct library *library = search->library;
	struct object __free(object) object = { .search = &path,
						.path = xstrdup(library->path),
						.fd = library->fd,
						.pid = library->pid };
	int err;

	file_version(object.fd, &object.size, &object.changed);
	build_id_read(object.fd, &object.build_id);
	err = check_file(search->target, &object);
	if (err)
		return is_needed ? err : 0;
	return search_object(search, &object);
}

int probe_each(struct target *target, const struct probe_scope *scope,
	       probe_add_fn *add, void *data)
{
	struct search search = { .target = target, .add = add, .data = data };
	struct buf libraries = {};
	int err = library_find(&libraries, target->file, scope);

	buf_for_each(search.library, &libraries) {
		if (!err)
			err = search_file(
				&search,
				scope->pids->size ||
					libraries.size ==
						sizeof(*search.library));
	}
	library_free_all(&libraries);
	if (err || target->matches.size)
		return err;
	return fail(
		target->is_usdt ?
			"no USDT probe matches '%s'; see 'stkctl list u:%s:*'" :
			"no function matches '%s'; it may be inlined or stripped; see 'stkctl list %s:*'",
		target->text, target->file);
}
