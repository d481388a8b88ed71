// SPDX-License-Identifier: GPL-2.0
/* Reads perf-PID.map: lines of "START SIZE NAME", the first two in hexadecimal. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/jit/jit.h"
#include "util/error.h"
#include "util/file.h"
#include "util/remote.h"
#include "util/wait.h"

#define MAX_MAP_SIZE (1U << 30)
#define MAX_LINE (64 << 10)
#define REMOTE_REST (50 * NSEC_PER_MSEC)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The process names the file after its id in its own namespace. */
static u32 innermost_pid(u32 pid)
{
	char path[sizeof("/proc/4294967295/status")];
	struct buf __free(buf) text = {};
	const char *line;

	snprintf(path, sizeof(path), "/proc/%u/status", pid);
	line = strstr(file_read_all(path, &text), "\nNSpid:");
	if (line) {
		*strchrnul(line + 1, '\n') = '\0';
		pid = strtoul(strrchr(line, '\t') ?: line, NULL, 10);
	}
	return pid;
}

/* Opens the map of the process with @id, under the root of process @pid. */
static int open_live(struct jit_map *map, u32 pid, u32 id)
{
	char path[sizeof("/tmp/perf-4294967295.map")];
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%u.map", id);
	fd = remote_open_own(pid, path, map->read);
	if (remote_mount_of(pid, path))
		map->rests_until = monotonic_now() + REMOTE_REST;
	return fd;
}

static int open_map(struct jit_map *map, const struct search_path *search,
		    u32 pid)
{
	int fd;

	if (!search->is_live)
		return search->sysroot ?
			       file_open_regular("%s/tmp/perf-%u.map",
						 search->sysroot, pid) :
			       -1;
	if (monotonic_now() < map->rests_until)
		return -1;
	fd = open_live(map, pid, innermost_pid(pid));
	return fd >= 0 ? fd : open_live(map, 0, pid);
}

/* Returns false if the line can't be read. */
static bool take_line(struct jit_map *map, char *line, size_t length)
{
	struct jit_symbol symbol;
	char *size, *name;

	while (length && isspace((u8)line[length - 1]))
		line[--length] = '\0';
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	symbol.address = strtoull(line, &size, 16);
	symbol.size = strtoull(size, &name, 16);
	if (size == line || name == size || !isblank((u8)*name))
		return !*line;
	symbol.name = xstrdup(name + strspn(name, " \t"));
	buf_add(&map->symbols, &symbol, sizeof(symbol));
	return true;
}

/* Keeps the start of the next line, of at most @left bytes. Returns its length, or 0. */
static u64 read_line(FILE *file, u64 left, bool is_growing, struct buf *line)
{
	u64 length = 0;
	int c = 0;

	line->size = 0;
	while (c != '\n' && length < left && (c = getc_unlocked(file)) != EOF) {
		if (length++ < MAX_LINE)
			buf_add_char(line, c);
	}
	buf_str(line);
	return c == '\n' || !is_growing ? length : 0;
}

static void read_more(struct jit_map *map, int fd, u32 pid, bool is_growing)
{
	struct buf __free(buf) line = {};
	FILE *file = NULL;
	u64 size = 0, length;
	s64 changed;

	if (file_version(fd, &size, &changed) && size > MAX_MAP_SIZE &&
	    map->read <= MAX_MAP_SIZE) {
		notice("the perf map of process %u has more than %u MiB, and is not read; have the process write it anew",
		       pid, MAX_MAP_SIZE >> 20);
		map->read = UINT64_MAX;
	}
	if (size > map->read && lseek(fd, map->read, SEEK_SET) >= 0)
		file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return;
	}
	while ((length = read_line(file, size - map->read, is_growing,
				   &line))) {
		map->read += length;
		map->nr_lines++;
		if (!take_line(map, line.data, line.size) &&
		    !map->nr_bad_lines++)
			notice("line %llu of the perf map of process %u is not \"START SIZE NAME\"; such lines name no code",
			       map->nr_lines, pid);
	}
	fclose(file);
}

void jit_update(struct jit_map *map, const struct search_path *search, u32 pid)
{
	int fd = open_map(map, search, pid);

	if (fd >= 0)
		read_more(map, fd, pid, search->is_live);
}

const struct jit_symbol *jit_find_since(const struct jit_map *map, size_t first,
					u64 address)
{
	size_t i;

	/* Memory is reused, so the last line counts. */
	for (i = buf_count(&map->symbols, struct jit_symbol); i-- > first;) {
		const struct jit_symbol *symbol =
			(struct jit_symbol *)map->symbols.data + i;

		if (address - symbol->address < symbol->size)
			return symbol;
	}
	return NULL;
}

const struct jit_symbol *jit_find(struct jit_map *map,
				  const struct search_path *search, u32 pid,
				  u64 address)
{
	jit_update(map, search, pid);
	return jit_find_since(map, 0, address);
}

void jit_free(struct jit_map *map)
{
	struct jit_symbol *symbol;

	buf_for_each(symbol, &map->symbols)
		free(symbol->name);
	buf_free(&map->symbols);
	memset(map, 0, sizeof(*map));
}
