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

#define DEBUG_DIRECTORY "/usr/lib/debug"
#define DELETED " (deleted)"
#define MAX_ROOTS 3

/* A directory, which is empty for "/", as a process sees it, or we if @pid is 0. */
struct root {
	const char *directory;
	u32 pid;
};

struct roots {
	struct root at[MAX_ROOTS];
	size_t count;
};

static const struct root own_root = { "", 0 };

static void list_roots(struct roots *roots, const struct object *object)
{
	roots->count = 0;
	if (object->search->sysroot)
		roots->at[roots->count++] =
			(struct root){ object->search->sysroot, 0 };
	if (object->pid)
		roots->at[roots->count++] = (struct root){ "", object->pid };
	roots->at[roots->count++] = own_root;
}

/* The path follows the root's directory as it is. */
__printf(2, 3) static int open_under(struct root root, const char *format, ...)
{
	char path[PATH_MAX];
	size_t start = snprintf(path, sizeof(path), "%s", root.directory);
	va_list args;

	if (start >= sizeof(path))
		return -1;
	va_start(args, format);
	vsnprintf(path + start, sizeof(path) - start, format, args);
	va_end(args);
	return remote_open(root.pid, path);
}

static bool has_build_id(int fd, const struct buf *wanted)
{
	struct buf found = {};
	bool same;

	build_id_read(fd, &found);
	same = found.size == wanted->size &&
	       (!found.size || !memcmp(found.data, wanted->data, found.size));
	buf_free(&found);
	return same;
}

static int keep_if(int fd, bool wanted)
{
	if (wanted || fd < 0)
		return fd;
	close(fd);
	return -1;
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

static int ask_debuginfod(const struct buf *build_id, const char *function)
{
	int fd = download(build_id, function);

	return keep_if(fd, fd >= 0 && has_build_id(fd, build_id));
}

static int open_by_build_id(struct root root, const struct buf *id,
			    const char *suffix)
{
	struct buf name = {};
	size_t i;
	int fd;

	for (i = 0; i < id->size; i++) {
		buf_add_hex(&name, (u8)id->data[i], 2);
		buf_add_str(&name, i ? "" : "/");
	}
	fd = id->size ? open_under(root, DEBUG_DIRECTORY "/.build-id/%s%s",
				   buf_str(&name), suffix) :
			-1;
	buf_free(&name);
	return keep_if(fd, fd >= 0 && has_build_id(fd, id));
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
	int fd = open_under(root, "%s%.*s", *path == '/' ? "" : "/", length,
			    path);

	return keep_if(fd, fd >= 0 && has_build_id(fd, &object->build_id) &&
				   (object->build_id.size ||
				    looks_like(fd, object)));
}

int locate_object(const struct object *object)
{
	const char *path = object->path, *name = strrchr(path, '/') ?: path;
	const char *end = strstr(name, DELETED) ?: strchr(name, '\0');
	struct roots roots;
	int fd = -1;
	size_t i;

	list_roots(&roots, object);
	for (i = 0; fd < 0 && i < roots.count; i++) {
		fd = open_copy(object, roots.at[i], path, end - path);
		if (fd < 0)
			fd = open_copy(object, roots.at[i], name, end - name);
		if (fd < 0)
			fd = open_by_build_id(roots.at[i], &object->build_id,
					      "");
	}
	if (fd < 0)
		fd = ask_debuginfod(&object->build_id,
				    "debuginfod_find_executable");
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
		fd = open_under(root, "%s%.*s%s/%s", places[i][0], directory,
				object->path, places[i][1],
				(char *)link->d_buf);
		fd = keep_if(fd, fd >= 0 &&
					 has_build_id(fd, &object->build_id) &&
					 (object->build_id.size ||
					  has_checksum(fd, sum)));
	}
	return fd;
}

int locate_debug_file(const struct object *object)
{
	struct roots roots;
	int fd = -1;
	size_t i;

	list_roots(&roots, object);
	for (i = 0; fd < 0 && i < roots.count; i++) {
		fd = open_by_build_id(roots.at[i], &object->build_id, ".debug");
		if (fd < 0)
			fd = open_by_link(object, roots.at[i]);
	}
	return fd < 0 ? ask_debuginfod(&object->build_id,
				       "debuginfod_find_debuginfo") :
			fd;
}

int locate_common_file(const struct object *object, int linking,
		       const char *name, const struct buf *build_id)
{
	struct roots roots;
	int fd = -1;
	size_t i;

	if (*name != '/') {
		char *path = file_path_of(linking);
		const char *last = path ? strrchr(path, '/') : NULL;

		if (last)
			fd = open_under(own_root, "%.*s/%s", (int)(last - path),
					path, name);
		fd = keep_if(fd, fd >= 0 && has_build_id(fd, build_id));
		free(path);
	}
	list_roots(&roots, object);
	for (i = 0; fd < 0 && i < roots.count; i++) {
		fd = open_by_build_id(roots.at[i], build_id, ".debug");
		if (fd >= 0)
			break;
		fd = open_under(roots.at[i], "%s%s", *name == '/' ? "" : "/",
				name);
		fd = keep_if(fd, fd >= 0 && has_build_id(fd, build_id));
	}
	return fd < 0 ? ask_debuginfod(build_id, "debuginfod_find_debuginfo") :
			fd;
}
