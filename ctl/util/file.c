// SPDX-License-Identifier: GPL-2.0
/* Reads and writes that go on after a short count. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/progress.h"

#define READ_STEP (256 << 10)
#define MEMFD_CLOEXEC 1

/* Another program may have left a shared pipe or terminal non-blocking. */
static bool can_retry(int fd, short event)
{
	struct pollfd wait = { .fd = fd, .events = event };

	return errno == EINTR || (errno == EAGAIN && poll(&wait, 1, -1) >= 0);
}

static int write_error(const char *name)
{
	bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;

	if (errno == EPIPE)
		return ERR_DONE;
	return fail("cannot write %s: %m%s", name,
		    full ? "; make room, or write somewhere else" : "");
}

int file_write(int fd, const char *name, struct buf *buf)
{
	size_t size = buf->size, done = 0;

	buf->size = 0;
	if (size)
		progress_make_way(fd);
	while (done < size) {
		ssize_t count = write(fd, buf->data + done, size - done);

		if (count >= 0)
			done += count;
		else if (!can_retry(fd, POLLOUT))
			return write_error(name);
	}
	return 0;
}

int file_read(int fd, const char *name, struct buf *buf, size_t size)
{
	while (size) {
		/* In steps, so that a size which lies takes no memory. */
		size_t step = min_u64(size, READ_STEP);
		ssize_t count = read(fd, buf_reserve(buf, step), step);

		if (!count)
			break;
		if (count > 0) {
			buf->size += count;
			size -= count;
		} else if (!can_retry(fd, POLLIN)) {
			return fail("cannot read %s: %m", name);
		}
	}
	return 0;
}

const char *file_read_all(const char *path, struct buf *text)
{
	int fd __free(fd) = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		file_read(fd, path, text, SIZE_MAX);
	return buf_str(text);
}

bool file_read_line(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "re");
	bool found;

	if (!file)
		return false;
	found = fgets(line, size, file);
	fclose(file);
	if (found)
		line[strcspn(line, "\n")] = '\0';
	return found;
}

bool file_read_at(int fd, u64 offset, void *to, size_t size)
{
	return offset <= INT64_MAX &&
	       pread(fd, to, size, offset) == (ssize_t)size;
}

bool file_version(int fd, u64 *size, s64 *changed)
{
	struct stat status;

	if (fstat(fd, &status))
		return false;
	*size = status.st_size;
	*changed = status.st_mtim.tv_sec * NSEC_PER_SEC +
		   status.st_mtim.tv_nsec;
	return true;
}

bool file_is_at(int fd, const char *path, struct stat *status)
{
	struct stat other;

	return !fstat(fd, status) && !stat(path, &other) &&
	       status->st_dev == other.st_dev && status->st_ino == other.st_ino;
}

#define FD_LINK "/proc/self/fd/%d"

/* O_PATH looks without opening, so nothing can be swapped in between. */
int file_open_checked(const char *path, int flags)
{
	char link[sizeof(FD_LINK) + 16];
	struct stat status;
	int handle __free(fd) = open(path, O_PATH | O_CLOEXEC | flags);

	if (handle < 0)
		return -1;
	errno = EINVAL;
	snprintf(link, sizeof(link), FD_LINK, handle);
	if (fstat(handle, &status) || !S_ISREG(status.st_mode))
		return -1;
	return open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int file_open_regular(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return file_open_checked(path, 0);
}

int file_open_output(const char *path, mode_t mode, bool *created)
{
	int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY | O_LARGEFILE;
	int fd = open(path, flags | O_CREAT | O_EXCL, mode);

	*created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, flags);
	return fd;
}

static int open_unlinked(const char *directory)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/stkctl.XXXXXX", directory);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	return fd;
}

/* memfd_create() came with Linux 3.17, and a small kernel may leave it out. */
int file_open_nameless(void)
{
	int fd = -1;

#ifdef SYS_memfd_create
	fd = syscall(SYS_memfd_create, "stkctl", MEMFD_CLOEXEC);
#endif
	if (fd < 0)
		fd = open_unlinked("/dev/shm");
	return fd < 0 ? open_unlinked("/tmp") : fd;
}

bool file_list_numbers(const char *path, struct buf *numbers)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;

	if (!directory)
		return false;
	/* cppcheck-suppress readdirCalled ; the stream is not shared */
	while ((entry = readdir(directory))) {
		if (isdigit((u8)*entry->d_name))
			*(int *)buf_extend(numbers,
					   sizeof(int)) = atoi(entry->d_name);
	}
	closedir(directory);
	return true;
}

char *file_path_of(int fd)
{
	char link[sizeof(FD_LINK) + 16], path[PATH_MAX];
	ssize_t size;

	snprintf(link, sizeof(link), FD_LINK, fd);
	size = readlink(link, path, sizeof(path));
	return xstrndup(path, size < 0 ? 0 : size);
}

bool file_allow_more(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) ||
	    limit.rlim_cur == limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}

int file_take_over(int fd, const char *name)
{
	struct stat status;

	if (fstat(fd, &status))
		return fail("cannot write %s: %m", name);
	if (!S_ISREG(status.st_mode))
		return 0;
	if (fchmod(fd, FILE_PRIVATE) ||
	    (status.st_uid != geteuid() && fchown(fd, geteuid(), -1)))
		notice("cannot make %s private: %m; it will hold kernel addresses",
		       name);
	if (ftruncate(fd, 0))
		return fail("cannot write %s: %m", name);
	return 0;
}
