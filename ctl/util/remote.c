// SPDX-License-Identifier: GPL-2.0
/*
 * Has a child process copy a remote file to memory.
 *
 * No signal ends the wait for a request that a FUSE server has taken, and even close()
 * makes one. A thread in that state would keep stkctl from exiting, but a process can
 * be left behind.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"
#include "util/map.h"
#include "util/parse.h"
#include "util/remote.h"
#include "util/wait.h"

#define PIECE (64 << 10)
#define CHILD_STACK (256 << 10)
/* Counted in ticks, so that the time for which the whole machine stands still is not. */
#define TICK_MS 100
#define STALL_TICKS 20
#define STALL_MEMORY (60 * NSEC_PER_SEC)
#define MOUNTS_MEMORY NSEC_PER_SEC

struct request {
	char path[PATH_MAX];
	int flags; /* for file_open_checked() */
	u64 from, size;
	int handle; /* what @path needs to stay open, or -1 */
	/* For the child. */
	int copy, progress;
	struct buf open_fds; /* int */
};

struct stall {
	pid_t child;
	u64 until;
};

struct mount_list {
	u32 pid;
	u64 until;
	struct buf
		lines; /* of the remote ones: "ID MOUNT-POINT/", each with a NUL */
};

/* False with errno set. */
static bool copy_range(const struct request *request, int fd)
{
	u64 room = (u64)sysconf(_SC_PHYS_PAGES) * getpagesize() / 4;
	u64 at = request->from, left;
	struct stat status;
	char piece[PIECE];

	if (fstat(fd, &status) || ftruncate(request->copy, status.st_size))
		return false;
	left = min_u64(request->size, sub_u64(status.st_size, at));
	if (left > room) {
		errno = EFBIG;
		return false;
	}
	while (left) {
		ssize_t size = pread(fd, piece, min_u64(left, PIECE), at);

		errno = size < 0 ? errno : EIO;
		if (size <= 0 ||
		    pwrite(request->copy, piece, size, at) != size ||
		    write(request->progress, "", 1) < 0)
			return false;
		at += size;
		left -= size;
	}
	return !futimens(request->copy,
			 (struct timespec[]){ status.st_atim, status.st_mtim });
}

/* Runs in the child, whose exit status is an errno. */
static int copy_file(void *data)
{
	const struct request *request = data;
	const int *other;
	int fd, code;

	/* If it is left behind, it must hold neither a capture nor our output. */
	buf_for_each(other, &request->open_fds) {
		if (*other != request->handle && *other != request->copy &&
		    *other != request->progress)
			close(*other);
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	fd = file_open_checked(request->path, request->flags);
	if (fd < 0)
		return errno;
	code = copy_range(request, fd) ? 0 : errno;
	close(fd);
	return code;
}

/* True once the child has exited; false if it makes no progress. */
static bool follow_child(int progress)
{
	struct pollfd wait = { .fd = progress, .events = POLLIN };
	int ticks = 0;

	while (ticks++ < STALL_TICKS) {
		char steps[256];

		if (poll(&wait, 1, TICK_MS) <= 0)
			continue;
		if (!read(progress, steps, sizeof(steps)))
			return true;
		ticks = 0;
	}
	return false;
}

/* Returns an errno. Without an exit signal, the child is no program for stk.ko to follow. */
static int run_child(struct request *request, struct stall *stall)
{
	int ends[2], status = 0, code;
	pid_t child = -1;
	char *stack;

	if (pipe2(ends, O_CLOEXEC))
		return errno;
	stack = xzalloc(CHILD_STACK);
	request->progress = ends[1];
	if (file_list_numbers("/proc/self/fd", &request->open_fds))
		child = clone(copy_file, stack + CHILD_STACK, 0, request);
	code = errno;
	buf_free(&request->open_fds);
	free(stack);
	close(ends[1]);

	if (child >= 0 && follow_child(ends[0])) {
		waitpid(child, &status, __WALL);
		code = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
	} else if (child >= 0) {
		kill(child, SIGKILL);
		*stall = (struct stall){ child,
					 monotonic_now() + STALL_MEMORY };
		code = ETIMEDOUT;
	}
	close(ends[0]);
	return code;
}

/* A mount that has stalled is left alone for a while, and for as long as it has our child. */
static int copy_from(int mount, struct request *request)
{
	static struct map stalls;
	struct stall *stall = map_get(&stalls, &mount, sizeof(mount),
				      sizeof(*stall));
	int code;

	if (stall->child && waitpid(stall->child, NULL, __WALL | WNOHANG))
		stall->child = 0;
	if (stall->child || monotonic_now() < stall->until) {
		errno = ETIMEDOUT;
		return -1;
	}
	request->copy = file_open_nameless();
	if (request->copy < 0)
		return -1;
	code = run_child(request, stall);
	if (!code)
		return request->copy;
	close(request->copy);
	errno = code;
	return -1;
}

static int mount_of_handle(int handle)
{
	char path[sizeof("/proc/self/fdinfo/-2147483648")];
	struct buf __free(buf) info = {};
	int mount = 0;

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", handle);
	sscanf(file_read_all(path, &info), "pos: %*s flags: %*s mnt_id: %d",
	       &mount);
	return mount;
}

int remote_dup(int fd, u64 from, u64 size)
{
	struct request request = { .from = from, .size = size, .handle = fd };

	if (!(fcntl(fd, F_GETFL) & O_PATH))
		return fcntl(fd, F_DUPFD_CLOEXEC, 0);
	snprintf(request.path, sizeof(request.path), "/proc/self/fd/%d", fd);
	return copy_from(mount_of_handle(fd), &request);
}

/* By the start of the name, which covers nfs4, fuseblk and fuse.sshfs. */
static const char *const remote_types[] = {
	"9p",	  "afs", "autofs", "ceph", "cifs",     "coda", "fuse",
	"lustre", "nfs", "pvfs2",  "smb3", "virtiofs", NULL
};

/* A mount point has octal escapes for blanks and backslashes. */
static void add_mount(struct buf *lines, const char *line)
{
	const char *type = strstr(line, " - "), *at;
	int id, start = 0;
	unsigned char c;

	if (!type || !begins_any(type + strlen(" - "), remote_types) ||
	    sscanf(line, "%d %*s %*s %*s %n", &id, &start) != 1 || !start)
		return;
	buf_printf(lines, "%d ", id);
	for (at = line + start; *at && *at != ' '; at++) {
		c = *at;
		if (c == '\\' && sscanf(at + 1, "%3hho", &c) == 1)
			at += 3;
		buf_add_char(lines, c);
	}
	buf_add_str(lines, at[-1] == '/' ? "" : "/");
	buf_add_char(lines, '\0');
}

static void read_mounts(struct mount_list *list, u32 pid)
{
	char path[sizeof("/proc/4294967295/mountinfo")], *rest, *line;
	struct buf __free(buf) text = {};

	list->pid = pid;
	list->until = monotonic_now() + MOUNTS_MEMORY;
	list->lines.size = 0;
	snprintf(path, sizeof(path), "/proc/%u/mountinfo", pid);
	file_read_all(pid ? path : "/proc/self/mountinfo", &text);
	for (rest = text.data; (line = strsep(&rest, "\n"));)
		add_mount(&list->lines, line);
}

/* Any look at the path itself, even statfs(), could hang. */
int remote_mount_of(u32 pid, const char *path)
{
	static struct mount_list lists[2];
	struct mount_list *list = &lists[!!pid];
	size_t at, longest = 0;
	int mount = 0;

	if (list->pid != pid || monotonic_now() >= list->until)
		read_mounts(list, pid);
	for (at = 0; at < list->lines.size;
	     at += strlen(list->lines.data + at) + 1) {
		const char *point = strchr(list->lines.data + at, ' ') + 1;

		if (strlen(point) >= longest &&
		    !strncmp(path, point, strlen(point))) {
			longest = strlen(point);
			mount = atoi(list->lines.data + at);
		}
	}
	return mount;
}

static int open_path(u32 pid, const char *path, int flags, u64 from)
{
	struct request request = {
		.flags = flags, .from = from, .size = REMOTE_ALL, .handle = -1
	};
	int mount = remote_mount_of(pid, path), root = 0;

	if (pid)
		root = sprintf(request.path, "/proc/%u/root", pid);
	snprintf(request.path + root, sizeof(request.path) - root, "%s", path);
	return mount ? copy_from(mount, &request) :
		       file_open_checked(request.path, flags);
}

int remote_open(u32 pid, const char *path)
{
	return open_path(pid, path, 0, 0);
}

int remote_open_own(u32 pid, const char *path, u64 from)
{
	return open_path(pid, path, O_NOFOLLOW, from);
}

const char *remote_strerror(int code)
{
	switch (code) {
	case ETIMEDOUT:
		return "its file system does not answer; check the server";
	case EFBIG:
		return "it is remote, and too large to copy to memory; run it from a local disk";
	case EACCES:
		return "permission denied; another user's FUSE mount needs allow_other";
	default:
		return strerror(code);
	}
}
