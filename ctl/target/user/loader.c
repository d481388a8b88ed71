// SPDX-License-Identifier: GPL-2.0
/* Looks for files wherever the dynamic loader, or a shell, might. */
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "target/user/library.h"
#include "elf/object.h"
#include "util/file.h"

#define USUAL_DIRECTORIES                                                    \
	"/lib/*-linux-*:/usr/lib/*-linux-*:/lib64:/usr/lib64:/lib:/usr/lib:" \
	"/usr/local/lib"
#define MAX_CACHE (64 << 20)

/* Returns whether it is a native file. */
static bool add_path(struct buf *libraries, const char *path)
{
	int fd = file_open_regular("%s", path);

	if (library_is_native(fd))
		return library_add(libraries, fd);
	if (fd >= 0)
		close(fd);
	return false;
}

static void add_matches(struct buf *libraries, struct buf *pattern,
			const char *name)
{
	glob_t found;
	size_t i;

	if (glob(buf_str(pattern), GLOB_NOSORT, NULL, &found))
		return;
	for (i = 0; i < found.gl_pathc; i++) {
		if (library_is_called(found.gl_pathv[i], name))
			add_path(libraries, found.gl_pathv[i]);
	}
	globfree(&found);
}

/* @directories may be NULL. @file is a wildcard, and @origin the path of what needs it. */
static void search(struct buf *libraries, const char *directories,
		   const char *file, const char *name, const char *origin)
{
	static const char *const variants[] = { "", "glibc-hwcaps/*/" };
	char *copy __free(pointer) = NULL, *rest, *directory;
	struct buf __free(buf) pattern = {};
	size_t i, base;

	if (!directories || !*directories)
		return;
	rest = copy = xstrdup(directories);
	while ((directory = strsep(&rest, ":"))) {
		pattern.size = 0;
		if (origin && (!strncmp(directory, "$ORIGIN", 7) ||
			       !strncmp(directory, "${ORIGIN}", 9))) {
			buf_add(&pattern, origin, basename(origin) - origin);
			directory += strcspn(directory, "/");
		}
		buf_add_str(&pattern,
			    *directory || pattern.size ? directory : ".");
		base = pattern.size;
		for (i = 0; i < ARRAY_SIZE(variants); i++) {
			pattern.size = base;
			buf_printf(&pattern, "/%s%s", variants[i], file);
			add_matches(libraries, &pattern, name);
		}
	}
}

/* It knows the directories of ld.so.conf. In each of its formats, the paths are strings. */
static void search_cache(struct buf *libraries, const char *name)
{
	int fd __free(fd) = file_open_regular("/etc/ld.so.cache");
	struct buf __free(buf) cache = {};
	const char *at;

	if (fd < 0)
		return;
	file_read(fd, "ld.so.cache", &cache, MAX_CACHE);
	for (at = buf_str(&cache); at < cache.data + cache.size;
	     at += strlen(at) + 1) {
		if (*at == '/' && library_is_called(at, name))
			add_path(libraries, at);
	}
}

static void search_usual(struct buf *libraries, const char *file,
			 const char *name)
{
	search(libraries, getenv("LD_LIBRARY_PATH"), file, name, NULL);
	search_cache(libraries, name);
	search(libraries, USUAL_DIRECTORIES, file, name, NULL);
}

void loader_find_libraries(struct buf *libraries, const char *name)
{
	struct buf __free(buf) file = {};

	buf_printf(&file, "*%s*", name);
	search_usual(libraries, buf_str(&file), name);
}

void loader_find_program(struct buf *libraries, const char *name)
{
	if (strchr(name, '/'))
		add_path(libraries, name);
	else
		search(libraries, getenv("PATH"), name, name, NULL);
}

/* Appends the strings of the dynamic section that have this @tag, with colons between. */
static void read_dynamic(struct buf *list, Elf *elf, int tag)
{
	GElf_Shdr header;
	Elf_Data *entries = elf_section(elf, ".dynamic", &header);
	GElf_Dyn entry;
	int i;

	for (i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
		const char *text = entry.d_tag == tag ?
					   elf_strptr(elf, header.sh_link,
						      entry.d_un.d_val) :
					   NULL;

		if (text)
			buf_printf(list, "%s%s", list->size ? ":" : "", text);
	}
}

/* A file whose needs are looked for. */
struct needer {
	const char *path;
	struct buf directories;
};

/* A library may also be found by the directories of the program. */
static void add_needed(struct buf *libraries, struct buf *names,
		       struct needer *own, struct needer *program)
{
	char *rest, *name;

	buf_str(names);
	for (rest = names->data; (name = strsep(&rest, ": "));) {
		if (strchr(name, '/')) {
			add_path(libraries, name);
		} else if (*name) {
			search(libraries, buf_str(&own->directories), name,
			       name, own->path);
			search(libraries, buf_str(&program->directories), name,
			       name, program->path);
			search_usual(libraries, name, name);
		}
	}
}

/* Appends the names of what @library needs. A loader of another libc lies beside that. */
static void read_needs(const struct library *library, struct needer *needer,
		       struct buf *names)
{
	struct elf_file file = {};
	Elf_Data *loader;

	needer->path = library->path;
	needer->directories.size = 0;
	if (!elf_file_open(&file, dup(library->fd)))
		return;
	read_dynamic(names, file.elf, DT_NEEDED);
	read_dynamic(&needer->directories, file.elf, DT_RPATH);
	read_dynamic(&needer->directories, file.elf, DT_RUNPATH);
	loader = elf_section(file.elf, ".interp", NULL);
	if (loader) {
		char *path __free(pointer) = xstrndup(
			loader->d_buf, strnlen(loader->d_buf, loader->d_size));

		buf_printf(names, ":%s", path);
		buf_printf(&needer->directories, "%s%.*s",
			   needer->directories.size ? ":" : "",
			   (int)(basename(path) - path), path);
	}
	elf_file_close(&file);
}

void loader_find_needed(struct buf *libraries, const char *program)
{
	size_t first = buf_count(libraries, struct library), i;
	struct needer top = {}, own = {};
	struct buf __free(buf) names = {};

	loader_find_program(libraries, program);
	buf_add_str(&names, getenv("LD_PRELOAD") ?: "");
	add_needed(libraries, &names, &own, &top);
	for (i = first; i < buf_count(libraries, struct library); i++) {
		names.size = 0;
		read_needs((struct library *)libraries->data + i,
			   i == first ? &top : &own, &names);
		add_needed(libraries, &names, &own, &top);
	}
	buf_free(&own.directories);
	buf_free(&top.directories);
}
