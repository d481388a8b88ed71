// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the files that a path or a short name stands for.
 *
 * A process that runs has its mappings to tell. For one that is yet to start there is no
 * telling, so every candidate is taken: a probe in a file that nobody loads costs nothing.
 */
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "target/user/library.h"
#include "util/error.h"
#include "util/file.h"
#include "util/remote.h"

#define DELETED " (deleted)"

struct range {
	u64 offset, size;
};

struct wanted {
	struct buf *libraries;
	const char *name; /* or NULL for all */
	const char *path; /* if @name is one: without links */
	bool is_named; /* the process is one of the scope's */
};

/* "c" is libc.so.6, and was libc-2.31.so. musl's is also its loader. */
bool library_is_called(const char *path, const char *name)
{
	const char *base = basename(path), *rest;
	size_t length = strlen(name);

	if (!strncmp(base, "ld-musl-", 8) && !strcmp(name, "c"))
		return true;
	if (strncmp(base, name, length) && !strncmp(base, "lib", 3))
		base += 3;
	if (strncmp(base, name, length))
		return false;
	rest = base + length;
	return !*rest || !strncmp(rest, ".so", 3) ||
	       ((*rest == '-' || (*rest == '.' && strstr(name, ".so"))) &&
		rest[1] >= '0' && rest[1] <= '9');
}

bool library_is_native(int fd)
{
	static Elf32_Ehdr own;
	Elf32_Ehdr header;

	if (!own.e_machine) {
		int self __free(fd) = file_open_regular("/proc/self/exe");

		file_read_at(self, 0, &own, sizeof(own));
	}
	return file_read_at(fd, 0, &header, sizeof(header)) &&
	       !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
	       header.e_machine == own.e_machine &&
	       header.e_ident[EI_CLASS] == own.e_ident[EI_CLASS];
}

static void strip_deleted(char *path)
{
	char *end = path + sub_u64(strlen(path), strlen(DELETED));

	if (!strcmp(end, DELETED))
		*end = '\0';
}

struct library *library_add(struct buf *libraries, int fd)
{
	struct library *library;
	struct stat status;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &status)) {
		close(fd);
		return NULL;
	}
	buf_for_each(library, libraries) {
		if (library->device == status.st_dev &&
		    library->inode == status.st_ino) {
			close(fd);
			return library;
		}
	}
	if (fd > FD_SETSIZE / 2)
		file_allow_more();
	library = buf_extend(libraries, sizeof(*library));
	*library = (struct library){ .fd = fd,
				     .path = file_path_of(fd),
				     .device = status.st_dev,
				     .inode = status.st_ino };
	strip_deleted(library->path);
	return library;
}

static bool is_wanted(const struct wanted *wanted, const char *path)
{
	if (!wanted->name)
		return true;
	if (wanted->path)
		return !strcmp(path, wanted->path) ||
		       !strcmp(path, wanted->name);
	return library_is_called(path, wanted->name);
}

/* Any user's stalled server could hold up a search of all processes. */
static bool is_left_out(const struct wanted *wanted, u32 tid, const char *path)
{
	static bool has_told;

	if (wanted->is_named || !remote_mount_of(tid, path))
		return false;
	if (!has_told)
		notice("process %u has %s on a remote file system, and such files may be left out; name the process with -p",
		       tid, path);
	has_told = true;
	return true;
}

/* The link opens the very file, even if it is deleted or in another mount namespace. */
static void take_mapping(const struct wanted *wanted, u32 tid, char *line)
{
	struct library *library;
	struct range range;
	char modes[5];
	u64 start, end;
	int path = 0, fd;

	line[strcspn(line, "\n")] = '\0';
	strip_deleted(line);
	if (sscanf(line, "%llx-%llx %4s %llx %*s %*s %n", &start, &end, modes,
		   &range.offset, &path) != 4 ||
	    !path || line[path] != '/' || !is_wanted(wanted, line + path))
		return;
	if ((modes[2] != 'x' && !(wanted->is_named && wanted->name)) ||
	    is_left_out(wanted, tid, line + path))
		return;
	fd = file_open_regular("/proc/%u/map_files/%llx-%llx", tid, start, end);
	/* A program that has moved all its code still has its data mapped. */
	if (fd >= 0 && modes[2] != 'x' && !library_is_native(fd)) {
		close(fd);
		return;
	}
	library = library_add(wanted->libraries, fd);
	if (!library)
		return;
	library->pid = tid;
	range.size = modes[2] == 'x' ? end - start : 0;
	if (wanted->is_named)
		buf_add(&library->ranges, &range, sizeof(range));
}

/* Returns whether the thread has any memory. */
static bool search_thread(const struct wanted *wanted, u32 tid)
{
	char path[sizeof("/proc/4294967295/maps")],
		*line __free(pointer) = NULL;
	size_t size = 0;
	bool any = false;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%u/maps", tid);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	for (; getline(&line, &size, maps) > 0; any = true)
		take_mapping(wanted, tid, line);
	fclose(maps);
	return any;
}

/* Returns a thread that has the memory, which a main thread that has exited does not; or 0. */
static u32 search_process(const struct wanted *wanted, u32 pid)
{
	char path[sizeof("/proc/4294967295/task")];
	struct buf __free(buf) threads = {};
	const u32 *tid;

	if (search_thread(wanted, pid))
		return pid;
	snprintf(path, sizeof(path), "/proc/%u/task", pid);
	file_list_numbers(path, &threads);
	buf_for_each(tid, &threads) {
		if (*tid != pid && search_thread(wanted, *tid))
			return *tid;
	}
	return 0;
}

static void search_everywhere(const struct wanted *wanted)
{
	struct buf __free(buf) pids = {};
	const u32 *pid;

	file_list_numbers("/proc", &pids);
	buf_for_each(pid, &pids)
		search_process(wanted, *pid);
}

static bool is_mapped_by(const struct buf *libraries, u32 tid)
{
	const struct library *library;

	buf_for_each(library, libraries) {
		if (tid && library->pid == tid)
			return true;
	}
	return false;
}

/* A path is the process's own, or else ours. It may name a file that is loaded later. */
static void find_path_in(struct wanted *wanted, u32 pid)
{
	struct buf *libraries = wanted->libraries;
	u32 tid = search_process(wanted, pid);
	struct wanted again = *wanted;
	struct library *library;
	int fd = -1;

	if (is_mapped_by(libraries, tid))
		return;
	if (*wanted->name == '/')
		fd = file_open_regular("/proc/%u/root%s", tid, wanted->name);
	if (fd < 0)
		fd = file_open_regular("%s", wanted->name);
	library = library_add(libraries, fd);
	if (!library)
		return;

	/* That has resolved the links. */
	again.path = library->path;
	search_process(&again, pid);
	if (!is_mapped_by(libraries, tid))
		notice("process %u has not loaded %s; nothing counts there until it does",
		       pid, wanted->name);
}

static int find_by_path(struct wanted *wanted, const struct probe_scope *scope)
{
	char *path __free(pointer) = realpath(wanted->name, NULL);
	int error = errno;
	const u32 *pid;

	wanted->path = path ?: wanted->name;
	buf_for_each(pid, scope->pids)
		find_path_in(wanted, *pid);
	if (!scope->pids->size &&
	    !library_add(wanted->libraries,
			 file_open_regular("%s", wanted->name)))
		error = errno;
	if (!scope->pids->size && !scope->program)
		search_everywhere(wanted);
	if (wanted->libraries->size)
		return 0;
	return fail(
		"cannot open %s: %s; give the path of a program or a library",
		wanted->name, strerror(error));
}

/* The name may be that of a link, as python3 is. */
static void find_linked(const struct wanted *wanted, const struct buf *pids)
{
	const struct library *candidate;
	struct wanted linked = *wanted;
	struct buf candidates = {};
	const u32 *pid;

	loader_find_libraries(&candidates, wanted->name);
	loader_find_program(&candidates, wanted->name);
	buf_for_each(candidate, &candidates) {
		linked.path = candidate->path;
		buf_for_each(pid, pids)
			search_process(&linked, *pid);
	}
	library_free_all(&candidates);
}

static int find_in_processes(const struct wanted *wanted,
			     const struct buf *pids)
{
	const u32 *pid;

	buf_for_each(pid, pids)
		search_process(wanted, *pid);
	if (!wanted->libraries->size)
		find_linked(wanted, pids);
	if (wanted->libraries->size)
		return 0;
	pid = (const u32 *)pids->data;
	return fail(
		"process %u has no library or program called '%s'; see /proc/%u/maps, or give the path of one that it will load",
		*pid, wanted->name, *pid);
}

static int find_candidates(const struct wanted *wanted, const char *program)
{
	struct buf *libraries = wanted->libraries, needed = {};
	const struct library *library;

	if (program)
		loader_find_needed(&needed, program);
	else
		search_everywhere(wanted);
	buf_for_each(library, &needed) {
		if (library_is_called(library->path, wanted->name))
			library_add(libraries, dup(library->fd));
	}
	library_free_all(&needed);
	loader_find_libraries(libraries, wanted->name);
	loader_find_program(libraries, wanted->name);
	if (libraries->size)
		return 0;
	return fail("there is no library or program called '%s'; give its path",
		    wanted->name);
}

int library_find(struct buf *libraries, const char *name,
		 const struct probe_scope *scope)
{
	struct wanted wanted = { .libraries = libraries,
				 .name = name,
				 .is_named = scope->pids->size };

	if (strchr(name, '/'))
		return find_by_path(&wanted, scope);
	if (scope->pids->size)
		return find_in_processes(&wanted, scope->pids);
	return find_candidates(&wanted, scope->program);
}

void library_find_all(struct buf *libraries, const struct probe_scope *scope)
{
	const struct wanted wanted = { .libraries = libraries,
				       .is_named = true };
	const u32 *pid;

	buf_for_each(pid, scope->pids)
		search_process(&wanted, *pid);
	if (scope->program)
		loader_find_needed(libraries, scope->program);
}

bool library_runs(const struct library *library, u64 offset)
{
	const struct range *range;

	buf_for_each(range, &library->ranges) {
		if (offset - range->offset < range->size)
			return true;
	}
	return !library->ranges.size;
}

void library_free_all(struct buf *libraries)
{
	struct library *library;

	buf_for_each(library, libraries) {
		close(library->fd);
		free(library->path);
		buf_free(&library->ranges);
	}
	buf_free(libraries);
}
