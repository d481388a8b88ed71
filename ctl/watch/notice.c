// SPDX-License-Identifier: GPL-2.0
/* A write that blocked would stop the saving, and no signal could end it. */
#include <poll.h>

#include "watch/notice.h"

static u64 dropped;

/* Not O_NONBLOCK, which other processes would share. After an error, a write fails at once. */
bool notice_can_write(int fd)
{
	struct pollfd output = { .fd = fd, .events = POLLOUT };

	if (poll(&output, 1, 0) > 0)
		return true;
	dropped++;
	return false;
}

u64 notice_nr_dropped(void)
{
	return dropped;
}
