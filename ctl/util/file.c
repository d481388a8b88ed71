// SPDX-License-Identifier: GPL-2.0
/* Reads and writes that go on after a short count. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"

#define READ_STEP (256 << 10)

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
