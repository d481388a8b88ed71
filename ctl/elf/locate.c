// SPDX-License-Identifier: GPL-2.0
/* Finds files by path and by build id, and takes none that does not match. */
#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "record/build_id.h"
#include "elf/locate.h"
#include "util/error.h"
#include "util/file.h"
#include "util/remote.h"

#define DELETED " (deleted)"
#define MAX_ROOTS 3

/* A directory, which is empty for "/", as a process sees it, or we if @pid is 0. */
struct root {
	const char *directory;
	u32 pid;
};

static const struct root own_root = { "", 0 };

/* Returns how many there are. */
static size_t list_roots(const struct object *object,
			 struct root roots[MAX_ROOTS])
{
	size_t count = 0;

	if (object->search->sysroot)
		roots[count++] = (struct root){ object->search->sysroot, 0 };
	if (object->pid)
		roots[count++] = (struct root){ "", object->pid };
	roots[count++] = own_root;
	return count;
}

static int discard(int fd)
{
	close(fd);
	return -1;
}

/* Returns @fd if its file has the @wanted build id, which may be none. Takes -1. */
static int check_build_id(int fd, const struct buf *wanted)
{
	struct buf __free(buf) found = {};

	if (fd < 0)
		return -1;
	build_id_read(fd, &found);
	if (found.size != wanted->size ||
	    (found.size && memcmp(found.data, wanted->data, found.size)))
		return discard(fd);
	return fd;
}

/* Takes only a file with @build_id. The path follows the root's directory as it is. */
__printf(3, 4) static int open_under(struct root root,
				     const struct buf *build_id,
				     const char *format, ...)
{
	char path[PATH_MAX];
	size_t start = snprintf(path, sizeof(path), "%s", root.directory);
	va_list args;

	if (start >= sizeof(path))
		return -1;
	va_start(args, format);
	vsnprintf(path + start, sizeof(path) - start, format, args);
	va_end(args);
	return check_build_id(remote_open(root.pid, path), build_id);
}

/* The library is large and slow to load, so only those who ask for it pay. */
static int download(const struct buf *build_id, const char *function)
{
#ifndef STK_STATIC
	const char *urls = getenv("DEBUGINFOD_URLS");
	int (*find)(void *client, const void *id, int size, char **path);
	void *(*begin)(void), (*end)(void *client), *client;
	static bool tried;
	static void *library;
	int fd;

	if (!urls || !*urls || !build_id->size)
		return -1;
	if (!tried) {
		tried = true;
		library = dlopen("libdebuginfod.so.1", RTLD_NOW);
		if (!library)
			notice("DEBUGINFOD_URLS is set, but libdebuginfod.so.1 is missing; install libdebuginfod1");
	}
	if (!library)
		return -1;
	begin = dlsym(library, "debuginfod_begin");
	find = dlsym(library, function);
	end = dlsym(library, "debuginfod_end");
	client = begin && find && end ? begin() : NULL;
	if (!client)
		return -1;
	fd = find(client, build_id->data, build_id->size, NULL);
	end(client);
	return fd < 0 ? -1 : fd;
#else
	return -1;
#endif
}

int locate_download(const struct buf *build_id)
{
	return download(build_id, "debuginfod_find_debuginfo");
}

char *locate_build_id_path(const struct buf *build_id)
{
	struct buf path = {};
	size_t i;

	buf_add_str(&path, DEBUG_DIRECTORY "/.build-id/");
	for (i = 0; i < build_id->size; i++)
		buf_printf(&path, i ? "%02x" : "%02x/", (u8)build_id->data[i]);
	buf_str(&path);
	return path.data;
}

static int open_by_build_id(struct root root, const struct buf *id,
			    const char *suffix)
{
	char *path __free(pointer) = locate_build_id_path(id);

	return id->size ? open_under(root, id, "%s%s", path, suffix) : -1;
}

/* For a file without a build id. A small program keeps its size through most changes. */
static bool looks_like(int fd, const struct object *object)
{
	s64 changed;
	u64 size;

	return file_version(fd, &size, &changed) && size == object->size &&
	       (!object->head_sum || object->head_sum == elf_head_sum(fd));
}

static int open_copy(const struct object *object, struct root root,
		     const char *path, int length)
{
	int fd = open_under(root, &object->build_id, "%s%.*s",
			    *path == '/' ? "" : "/", length, path);

	if (fd >= 0 && !object->build_id.size && !looks_like(fd, object))
		return discard(fd);
	return fd;
}

int locate_object(const struct object *object)
{
	const struct buf *id = &object->build_id;
	const char *path = object->path, *name = strrchr(path, '/') ?: path;
	const char *end = strstr(name, DELETED) ?: strchr(name, '\0');
	struct root roots[MAX_ROOTS];
	size_t count = list_roots(object, roots), i;
	int fd = -1;

	for (i = 0; fd < 0 && i < count; i++) {
		fd = open_copy(object, roots[i], path, end - path);
		if (fd < 0)
			fd = open_copy(object, roots[i], name, end - name);
		if (fd < 0)
			fd = open_by_build_id(roots[i], id, "");
	}
	if (fd < 0)
		fd = check_build_id(download(id, "debuginfod_find_executable"),
				    id);
	if (fd < 0 && !object->is_quiet)
		notice("there is no copy of %s as it was traced; put one in a directory, and name that with --sysroot",
		       path);
	return fd;
}

static bool has_checksum(int fd, u32 wanted)
{
	uLong sum = crc32(0, NULL, 0);
	unsigned char piece[16 << 10];
	off_t offset = 0;
	ssize_t size;

	while ((size = pread(fd, piece, sizeof(piece), offset)) > 0) {
		sum = crc32(sum, piece, size);
		offset += size;
	}
	return sum == wanted;
}

/* The section has a file's name, padding to 4 bytes, and the file's CRC-32. */
static int open_by_link(const struct object *object, struct root root)
{
	static const char *const places[][2] = {
		{ "", "" },
		{ "", "/.debug" },
		{ DEBUG_DIRECTORY, "" },
	};
	Elf_Data *link = elf_section(object->file.elf, ".gnu_debuglink", NULL);
	int directory = (strrchr(object->path, '/') ?: object->path) -
			object->path,
	    fd = -1;
	size_t i, length = link ? strnlen(link->d_buf, link->d_size) : 0;
	u32 sum;

	if (!length || ALIGN(length + 1, 4) + sizeof(sum) > link->d_size ||
	    strchr(link->d_buf, '/'))
		return -1;
	memcpy(&sum, (char *)link->d_buf + ALIGN(length + 1, 4), sizeof(sum));
	for (i = 0; fd < 0 && i < ARRAY_SIZE(places); i++) {
		fd = open_under(root, &object->build_id, "%s%.*s%s/%s",
				places[i][0], directory, object->path,
				places[i][1], (char *)link->d_buf);
		if (fd >= 0 && !object->build_id.size && !has_checksum(fd, sum))
			fd = discard(fd);
	}
	return fd;
}

int locate_debug_file(const struct object *object)
{
	const struct buf *id = &object->build_id;
	struct root roots[MAX_ROOTS];
	size_t count = list_roots(object, roots), i;
	int fd = -1;

	for (i = 0; fd < 0 && i < count; i++) {
		fd = open_by_build_id(roots[i], id, ".debug");
		if (fd < 0)
			fd = open_by_link(object, roots[i]);
	}
	return fd < 0 ? check_build_id(locate_download(id), id) : fd;
}

int locate_common_file(const struct object *object, int linking,
		       const char *name, const struct buf *build_id)
{
	struct root roots[MAX_ROOTS];
	size_t count = list_roots(object, roots), i;
	int fd = -1;

	if (*name != '/') {
		char *path __free(pointer) = file_path_of(linking);
		const char *last = path ? strrchr(path, '/') : NULL;

		if (last)
			fd = open_under(own_root, build_id, "%.*s/%s",
					(int)(last - path), path, name);
	}
	for (i = 0; fd < 0 && i < count; i++) {
		fd = open_by_build_id(roots[i], build_id, ".debug");
		if (fd < 0)
			fd = open_under(roots[i], build_id, "%s%s",
					*name == '/' ? "" : "/", name);
	}
	return fd < 0 ? check_build_id(locate_download(build_id), build_id) :
			fd;
}
