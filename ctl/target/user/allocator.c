// SPDX-License-Identifier: GPL-2.0
/* Finds the files that hold a program's allocator, and knows its functions. */
#include <fnmatch.h>
#include <unistd.h>

#include "target/user/allocator.h"
#include "target/user/library.h"
#include "elf/object.h"
#include "util/error.h"

/* reallocarray() calls realloc(). */
static const struct {
	const char *name;
	enum stk_hook_kind kind;
} roles[] = {
	{ "malloc", STK_HOOK_MALLOC },
	{ "valloc", STK_HOOK_MALLOC },
	{ "pvalloc", STK_HOOK_MALLOC },
	{ "mallocx", STK_HOOK_MALLOC },
	{ "calloc", STK_HOOK_CALLOC },
	{ "realloc", STK_HOOK_REALLOC },
	{ "rallocx", STK_HOOK_REALLOC },
	{ "memalign", STK_HOOK_MEMALIGN },
	{ "aligned_alloc", STK_HOOK_MEMALIGN },
	{ "posix_memalign", STK_HOOK_POSIX_MEMALIGN },
	{ "free", STK_HOOK_FREE },
	{ "cfree", STK_HOOK_FREE },
	{ "free_sized", STK_HOOK_FREE },
	{ "free_aligned_sized", STK_HOOK_FREE },
	{ "dallocx", STK_HOOK_FREE },
	{ "sdallocx", STK_HOOK_FREE },
	/* mimalloc */
	{ "zalloc", STK_HOOK_MALLOC },
	{ "malloc_small", STK_HOOK_MALLOC },
	{ "malloc_aligned", STK_HOOK_MALLOC },
	{ "zalloc_aligned", STK_HOOK_MALLOC },
	{ "realloc_aligned", STK_HOOK_REALLOC },
	{ "free_size", STK_HOOK_FREE },
	{ "free_aligned", STK_HOOK_FREE },
	{ "free_size_aligned", STK_HOOK_FREE },
};

/*
 * Those of jemalloc, also in Rust and Arrow; tcmalloc, mimalloc, snmalloc, rpmalloc, dlmalloc
 * and TBB. Not just any will do: glibc's _int_malloc() takes other arguments.
 */
static const char *const prefixes[] = {
	"",    "je_", "_rjem_", "je_arrow_", "tc_",
	"mi_", "sn_", "rp",	"dl",	     "scalable_",
};

struct finder {
	const struct allocator_search *search;
	struct buf *targets;
	struct map paths;
};

/* Operators new and delete, also for arrays; but not those that are given their place. */
static enum stk_hook_kind role_in_cxx(const char *name)
{
	if (strncmp(name, "_Z", 2) || strchr(name, '.'))
		return 0;
	if (!fnmatch("_Zd[la]Pv*", name, 0))
		return strcmp(name + strlen("_ZdlPv"), "S_") ? STK_HOOK_FREE :
							       0;
	return fnmatch("_Zn[wa][mj]?(St11align_val_t)?(RKSt9nothrow_t)", name,
		       FNM_EXTMATCH) ?
		       0 :
		       STK_HOOK_MALLOC;
}

static enum stk_hook_kind role_after(const char *prefix, const char *name)
{
	size_t length = strlen(prefix), i;

	if (strncmp(name, prefix, length))
		return 0;
	for (i = 0; i < ARRAY_SIZE(roles); i++) {
		if (!strcmp(name + length, roles[i].name))
			return roles[i].kind;
	}
	return 0;
}

/* Without a @prefix, any that is known. */
static enum stk_hook_kind role_in_c(const char *prefix, const char *name)
{
	enum stk_hook_kind kind = 0;
	size_t i;

	if (prefix)
		return role_after(prefix, name);
	for (i = 0; !kind && i < ARRAY_SIZE(prefixes); i++)
		kind = role_after(prefixes[i], name);
	return kind;
}

enum stk_hook_kind allocator_role(const struct target *target,
				  const char *symbol, struct buf *name)
{
	enum stk_hook_kind kind;

	name->size = 0;
	buf_add(name, symbol, strcspn(symbol, "@"));
	kind = role_in_c(target->pattern, buf_str(name));
	if (!kind && !target->pattern)
		kind = role_in_cxx(name->data);
	return kind == STK_HOOK_FREE && target->kind != STK_HOOK_FREE ? 0 :
									kind;
}

bool allocator_is_standard(const char *symbol)
{
	return role_after("", symbol) || role_in_cxx(symbol);
}

/* A bit for each kind of function that the table has. */
static u32 roles_in(Elf *elf, const char *table, const char *prefix)
{
	GElf_Shdr header;
	Elf_Data *symbols = elf_section(elf, table, &header);
	GElf_Sym symbol;
	u32 kinds = 0;
	int i;

	for (i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name;

		if (symbol.st_shndx == SHN_UNDEF ||
		    GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
			continue;
		name = elf_strptr(elf, header.sh_link, symbol.st_name);
		if (name)
			kinds |= 1U << role_in_c(prefix, name);
	}
	return kinds;
}

/* The new of the C++ library needs no probe: it calls malloc(). */
static bool is_allocator(int fd, const char *prefix)
{
	const u32 needed = 1U << STK_HOOK_MALLOC | 1U << STK_HOOK_FREE;
	struct elf_file file = {};
	u32 kinds = 0;

	if (library_is_native(fd) && elf_file_open(&file, dup(fd)))
		kinds = roles_in(file.elf, ".dynsym", prefix) |
			roles_in(file.elf, ".symtab", prefix);
	elf_file_close(&file);
	return (kinds & needed) == needed;
}

/* A path is one target, even if it is another file in each container. */
static void add_target(struct finder *finder, const char *path,
		       const char *prefix)
{
	bool *is_added = map_get(&finder->paths, path, strlen(path),
				 sizeof(*is_added));
	struct target target = {
		.kind = finder->search->wants_frees ? STK_HOOK_FREE :
						      STK_HOOK_MALLOC,
		.flags = TARGET_ALLOCATOR,
		.is_exact = true,
	};

	if (*is_added && !prefix)
		return;
	*is_added = !prefix;
	target.file = xstrdup(path);
	target.text = target.file;
	target.pattern = prefix ? xstrdup(prefix) : NULL;
	buf_add(finder->targets, &target, sizeof(target));
}

/* Frees @libraries. Returns whether any was an allocator. */
static bool add_allocators(struct finder *finder, struct buf *libraries,
			   const char *prefix)
{
	const struct library *library;
	bool any = false;

	buf_for_each(library, libraries) {
		if (!is_allocator(library->fd, prefix))
			continue;
		add_target(finder, library->path, prefix);
		any = true;
	}
	library_free_all(libraries);
	return any;
}

static int add_named(struct finder *finder, const struct probe_scope *scope,
		     char *name)
{
	char *prefix = strrchr(basename(name), ':');
	struct buf libraries = {};
	int err;

	if (prefix && !access(name, F_OK))
		prefix = NULL;
	if (prefix)
		*prefix++ = '\0';
	err = library_find(&libraries, name, scope);
	if (add_allocators(finder, &libraries, prefix) || err)
		return err;
	return fail(
		"%s has no %smalloc() and %sfree(); give --allocator a file with their symbols, or FILE:PREFIX",
		name, prefix ?: "", prefix ?: "");
}

static int add_all_named(struct finder *finder, const struct probe_scope *scope)
{
	char *copy __free(pointer) = xstrdup(finder->search->named);
	char *rest = copy, *name;
	int err = 0;

	while (!err && (name = strsep(&rest, ",")))
		err = add_named(finder, scope, name);
	return err;
}

static int add_usual(struct finder *finder, const struct probe_scope *scope)
{
	struct buf libraries = {};

	library_find_all(&libraries, scope);
	/* What a program runs in turn most likely has this one. */
	if (!scope->pids->size)
		library_find(&libraries, "c", scope);
	if (add_allocators(finder, &libraries, NULL))
		return 0;
	return fail(
		"found no malloc() and free() to trace; check that the process exists, or name their file with --allocator");
}

int allocator_find(struct buf *targets, const struct allocator_search *search)
{
	const struct probe_scope scope = { search->pids, search->program };
	struct finder finder = { .search = search, .targets = targets };
	int err = *search->named ? add_all_named(&finder, &scope) :
				   add_usual(&finder, &scope);

	map_free(&finder.paths);
	return err;
}
