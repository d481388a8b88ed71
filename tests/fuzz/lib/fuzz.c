// SPDX-License-Identifier: GPL-2.0
/* Gives a target its files, and keeps it from all others. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/command.h"
#include "fuzz/lib/fuzz.h"
#include "util/error.h"

#define MAX_WORDS 16
#define FD_LINKS "/proc/self/fd/"
#define GZIP_MAGIC "\x1f\x8b"

static char root[PATH_MAX / 2];
static bool is_confined;
static int input;

/* They lose memory on some damaged input, and their stacks can't tell whose it was. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libdw.so\nleak:libelf.so\nleak:libtraceevent.so\n";
}

void fuzz_broken(const char *what, const char *file, int line)
{
	fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, what);
	abort();
}

bool fuzz_ok(int err)
{
	if (err == ERR_FAILED || err == ERR_USAGE) {
		fuzz_require(*error_message());
		notice("%s", error_message());
	}
	return !err;
}

/* stkctl looks at a path with O_PATH, and only then opens what it found by its link. */
static bool is_ours(const char *path, int flags)
{
	size_t links = strlen(FD_LINKS);

	if (!strncmp(path, FD_LINKS, links))
		return !(flags & O_PATH) && !strchr(path + links, '/');
	return !strncmp(path, root, strlen(root)) &&
	       path[strlen(root)] == '/' && !strstr(path, "..");
}

/*
 * A recording names files, and they are looked for outside --sysroot too. So do the
 * ELF files in one, and libdw opens those. This stands in for libc's open() in both.
 */
static int open_confined(const char *path, int flags, mode_t mode)
{
	if (is_confined && !is_ours(path, flags)) {
		errno = ENOENT;
		return -1;
	}
	return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

#define STAND_IN(name)                                                \
	int stand_in_##name(const char *, int, mode_t) __asm__(#name) \
		__attribute__((alias("open_confined")))
STAND_IN(open);
STAND_IN(open64);
STAND_IN(__open_2);
STAND_IN(__open64_2);

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *walk)
{
	return remove(path);
}

static void remove_root(void)
{
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void set_up(void)
{
	int output = memfd_create("output", 0);

	input = memfd_create("input", 0);
	fuzz_require(input >= 0 && dup2(output, STDOUT_FILENO) >= 0);
	close(output);
	snprintf(root, sizeof(root), "%s/stk-fuzz-XXXXXX",
		 getenv("TMPDIR") ?: "/tmp");
	fuzz_require(mkdtemp(root));
	atexit(remove_root);
	unsetenv("DEBUGINFOD_URLS");
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (!*root)
		set_up();
	is_confined = true;
	fuzz(data, size);
	is_confined = false;
	return 0;
}

const char *fuzz_root(void)
{
	return root;
}

static void replace_contents(int fd, const void *data, size_t size)
{
	fuzz_require(pwrite(fd, data, size, 0) == (ssize_t)size &&
		     !ftruncate(fd, size) && !lseek(fd, 0, SEEK_SET));
}

const char *fuzz_file(const char *name, const void *data, size_t size)
{
	static char path[PATH_MAX];
	char *slash = path + strlen(root);
	int fd;

	snprintf(path, sizeof(path), "%s/%s", root, name);
	while ((slash = strchr(slash + 1, '/'))) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	fd = open(path, O_WRONLY | O_CREAT, 0600);
	replace_contents(fd, data, size);
	close(fd);
	return path;
}

int fuzz_fd(const void *data, size_t size)
{
	replace_contents(input, data, size);
	return input;
}

void fuzz_check_output(void)
{
	static const char controls[] =
		"\1\2\3\4\5\6\a\b\v\f\r\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37\177";
	static char text[64 << 10];
	ssize_t size;
	off_t at = 0;

	while ((size = pread(STDOUT_FILENO, text, sizeof(text) - 1, at)) > 0) {
		text[size] = '\0';
		if (!at && !strncmp(text, GZIP_MAGIC, strlen(GZIP_MAGIC)))
			break;
		fuzz_require(strcspn(text, controls) == (size_t)size);
		at += size;
	}
	replace_contents(STDOUT_FILENO, "", 0);
}

void fuzz_command(const struct command *command, const char *words)
{
	char *copy = xstrdup(words), *rest = copy, *argv[MAX_WORDS + 1] = {};
	struct job job = { .command = command };
	char file[sizeof(FD_LINKS) + 16];
	int argc = 0;

	snprintf(file, sizeof(file), FD_LINKS "%d", input);
	argv[argc++] = (char *)command->name;
	argv[argc++] = (char *)"--sysroot";
	argv[argc++] = root;
	while (rest && argc < MAX_WORDS) {
		char *word = strsep(&rest, " ");

		argv[argc++] = strcmp(word, "FILE") ? word : file;
	}
	fuzz_ok(job_parse(&job, argc, argv) ?: command->run(&job));
	job_free(&job);
	free(copy);
	fuzz_check_output();
}
