// SPDX-License-Identifier: GPL-2.0
/* Finds the files that hold a program's allocator, and knows its functions. */
#include <sys/stat.h>
#include <unistd.h>

#include "user/allocator.h"
#include "user/object.h"
#include "user/probe.h"
#include "util/error.h"
#include "util/file.h"

/*
 * C++'s new is left alone, since an exception can't pass a probed return. Unless the
 * allocator has its own, it calls malloc(). So does reallocarray() call realloc().
 */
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
};

struct finder {
	const struct allocator_search *search;
	struct buf *targets;
	struct map seen; /* files, by device and inode */
};

/* operator delete and delete[], whatever their other parameters. */
static bool is_delete(const char *name)
{
	return (!strncmp(name, "_ZdlPv", 6) || !strncmp(name, "_ZdaPv", 6)) &&
	       !strchr(name, '.');
}

enum stk_hook_kind allocator_role(const struct target *target,
				  const char *symbol, struct buf *name)
{
	enum stk_hook_kind kind = 0;
	size_t i;

	name->size = 0;
	buf_add(name, symbol, strcspn(symbol, "@"));
	if (is_delete(buf_str(name)))
		kind = STK_HOOK_FREE;
	for (i = 0; !kind && i < ARRAY_SIZE(roles); i++) {
		if (!strcmp(name->data, roles[i].name))
			kind = roles[i].kind;
	}
	return kind == STK_HOOK_FREE && target->kind != STK_HOOK_FREE ? 0 :
									kind;
}

static bool table_defines(Elf *elf, const char *table, const char *name)
{
	GElf_Shdr header;
	Elf_Data *symbols = elf_section(elf, table, &header);
	GElf_Sym symbol;
	int i;

	for (i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *own;

		if (symbol.st_shndx == SHN_UNDEF ||
		    GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
			continue;
		own = elf_strptr(elf, header.sh_link, symbol.st_name);
		if (own && !strcmp(own, name))
			return true;
	}
	return false;
}

static bool defines(Elf *elf, const char *name)
{
	return table_defines(elf, ".dynsym", name) ||
	       table_defines(elf, ".symtab", name);
}

static void add_target(struct finder *finder, const char *path, Elf *elf)
{
	struct target target = {
		.kind = finder->search->wants_frees ? STK_HOOK_FREE :
						      STK_HOOK_MALLOC,
		.flags = TARGET_ALLOCATOR,
		.is_exact = true,
		.file = xstrdup(path),
	};

	target.text = target.file;
	buf_add(finder->targets, &target, sizeof(target));
	if (table_defines(elf, ".dynsym", "_Znwm") ||
	    table_defines(elf, ".dynsym", "_Znwj"))
		notice("%s has its own operator new; what that allocates without malloc() is not counted",
		       path);
}

static void consider_library(struct finder *finder, const char *name);

static void consider_needed(struct finder *finder, Elf *elf)
{
	GElf_Shdr header;
	Elf_Data *entries = elf_section(elf, ".dynamic", &header);
	GElf_Dyn entry;
	int i;

	for (i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
		const char *name = entry.d_tag == DT_NEEDED ?
					   elf_strptr(elf, header.sh_link,
						      entry.d_un.d_val) :
					   NULL;

		if (name)
			consider_library(finder, name);
	}
}

/* Takes over @fd, which may be -1. Returns whether it is an allocator, now or before. */
static bool consider(struct finder *finder, int fd, const char *path,
		     bool with_needed)
{
	struct elf_file file = {};
	struct stat status;
	char *own_path = NULL;
	size_t before = map_count(&finder->seen);
	bool *is_allocator;

	if (fd < 0)
		return false;
	if (fstat(fd, &status) || !library_is_native(fd)) {
		close(fd);
		return false;
	}
	is_allocator = map_get(&finder->seen,
			       (u64[]){ status.st_dev, status.st_ino },
			       2 * sizeof(u64), sizeof(*is_allocator));
	if (map_count(&finder->seen) == before) {
		close(fd);
		return *is_allocator;
	}
	if (!path)
		path = own_path = file_path_of(fd);
	if (elf_file_open(&file, fd)) {
		*is_allocator = defines(file.elf, "malloc") &&
				defines(file.elf, "free");
		if (*is_allocator)
			add_target(finder, path, file.elf);
		if (with_needed)
			consider_needed(finder, file.elf);
	}
	elf_file_close(&file);
	free(own_path);
	return *is_allocator;
}

static void consider_library(struct finder *finder, const char *name)
{
	int fd;

	if (!library_open(name, 0, &fd))
		consider(finder, fd, NULL, false);
}

static bool consider_mapped(const char *path, const char *link, void *finder)
{
	consider(finder, file_open_regular("%s", link), path, false);
	return false;
}

static void consider_program(struct finder *finder, const char *program)
{
	char *preloaded = xstrdup(getenv("LD_PRELOAD") ?: ""),
	     *rest = preloaded, *name;

	while ((name = strsep(&rest, " :"))) {
		if (*name)
			consider_library(finder, name);
	}
	free(preloaded);
	consider(finder, library_open_program(program), NULL, true);
}

static int consider_named(struct finder *finder, const char *list)
{
	char *copy = xstrdup(list), *rest = *copy ? copy : NULL, *name;
	int fd, err = 0;

	while (!err && (name = strsep(&rest, ","))) {
		err = library_open(name, 0, &fd);
		if (!err && !consider(finder, fd, NULL, false))
			err = fail(
				"%s has no malloc() and free(); give --allocator a file with their symbols",
				name);
	}
	free(copy);
	return err;
}

int allocator_find(struct buf *targets, const struct allocator_search *search)
{
	struct finder finder = { .search = search, .targets = targets };
	int err = consider_named(&finder, search->named);
	const u32 *pid;

	if (!err && !*search->named) {
		buf_for_each(pid, search->pids)
			library_walk(*pid, consider_mapped, &finder);
		if (search->program)
			consider_program(&finder, search->program);
		if (!search->pids->size)
			consider_library(&finder, "c");
	}
	map_free(&finder.seen);
	if (!err && !targets->size)
		return fail(
			"found no malloc() and free() to trace; check that the process exists, or name their file with --allocator");
	return err;
}
