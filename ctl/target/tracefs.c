// SPDX-License-Identifier: GPL-2.0
/* Reads tracefs, whether it is mounted or not. */
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include "target/tracefs.h"
#include "util/error.h"
#include "util/file.h"

#define MAX_FILE_SIZE (16 << 20)
#define CHILD_STACK (64 << 10)

static int open_root(const char *path)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || !faccessat(fd, "available_events", F_OK, 0))
		return fd;
	close(fd);
	return -1;
}

/* Shares our memory and our files, but has mounts of its own. /proc is sure to exist. */
static int mount_unseen(void *fd)
{
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
		return 0;
	/* Before Linux 4.1, it is a part of debugfs. */
	if (!mount("tracefs", "/proc", "tracefs", 0, NULL))
		*(int *)fd = open_root("/proc");
	else if (!mount("debugfs", "/proc", "debugfs", 0, NULL))
		*(int *)fd = open_root("/proc/tracing");
	return 0;
}

static int find_root(void)
{
	int fd = open_root("/sys/kernel/tracing");
	char *stack __free(pointer) = NULL;
	pid_t child;

	if (fd < 0)
		fd = open_root("/sys/kernel/debug/tracing");
	if (fd >= 0)
		return fd;
	stack = xzalloc(CHILD_STACK);
	child = clone(mount_unseen, stack + CHILD_STACK,
		      CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_NEWNS, &fd);
	if (child > 0)
		waitpid(child, NULL, __WALL);
	return fd;
}

int tracefs_read(struct buf *text, const char *format, ...)
{
	static int root = -1;
	char path[PATH_MAX];
	va_list arguments;
	int fd __free(fd) = -1;

	if (root < 0)
		root = find_root();
	if (root < 0)
		return fail(
			"cannot read the list of tracepoints; mount tracefs on /sys/kernel/tracing, or debugfs before Linux 4.1, and run as root");
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);

	fd = openat(root, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return fail("cannot read %s in tracefs: %m", path);
	text->size = 0;
	return file_read(fd, path, text, MAX_FILE_SIZE);
}
