// SPDX-License-Identifier: GPL-2.0
/* Runs stkctl as a user would, in a directory of its own. */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run.h"
#include "util/file.h"
#include "util/map.h"

static char directory[32];
static struct map paths;
static pid_t owner;

static void require(bool condition, const char *what)
{
	if (condition)
		return;
	perror(what);
	abort();
}

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *walk)
{
	return remove(path);
}

static void remove_directory(void)
{
	if (getpid() == owner)
		nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* The harness runs each test in a child; they share the parent's directory. */
__attribute__((constructor)) static void make_directory(void)
{
	strcpy(directory, "/tmp/stk-unit-XXXXXX");
	require(mkdtemp(directory), directory);
	owner = getpid();
	atexit(remove_directory);
}

const char *scratch(const char *name)
{
	char path[256];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	return map_key(map_get(&paths, path, strlen(path), 0));
}

const char *load(const char *path, struct buf *buf)
{
	int fd = open(path, O_RDONLY);

	buf->size = 0;
	require(fd >= 0 && !file_read(fd, path, buf, SIZE_MAX), path);
	close(fd);
	return buf_str(buf);
}

void save(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "w");

	require(file && fwrite(data, 1, size, file) == size && !fclose(file),
		path);
}

const struct result *run(const char *format, ...)
{
	static struct result result;
	static struct buf out, err;
	char command[1024], script[2 * PATH_MAX];
	char program[PATH_MAX];
	va_list args;
	int status;

	require(realpath(getenv("STKCTL") ?: "", program), "$STKCTL");
	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	snprintf(script, sizeof(script),
		 "top=$PWD STKCTL='%s'; stkctl() { \"$STKCTL\" \"$@\"; }; "
		 "cd %s && { %s; } >out 2>err </dev/null",
		 program, directory, command);

	status = system(script);
	result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
	result.out = load(scratch("out"), &out);
	result.err = load(scratch("err"), &err);
	return &result;
}

void mute_notices(void)
{
	/* Only the stream: the sanitizers write to the descriptor. */
	stderr = fopen(scratch("stderr"), "w");
	require(stderr, "stderr");
}

unsigned int count_lines(const char *text)
{
	unsigned int lines = 0;

	for (; *text; text++)
		lines += *text == '\n';
	return lines;
}
