// SPDX-License-Identifier: GPL-2.0
/* Being an application that has events. */
#include <sys/uio.h>

#include "app.h"

int app_open(void)
{
	return MUST(open(STK_EVENTS_PATH, O_RDWR | O_CLOEXEC));
}

struct user_reg app_request(const char *description, void *word)
{
	return (struct user_reg){ .size = sizeof(struct user_reg),
				  .enable_size = sizeof(uint32_t),
				  .enable_addr = (uintptr_t)word,
				  .name_args = (uintptr_t)description };
}

int app_try(int fd, struct user_reg reg)
{
	return ioctl(fd, DIAG_IOCSREG, &reg) ? -errno : (int)reg.write_index;
}

int app_unregister(int fd, void *word, int bit)
{
	struct user_unreg unreg = { .size = sizeof(unreg),
				    .disable_bit = bit,
				    .disable_addr = (uintptr_t)word };

	return ioctl(fd, DIAG_IOCSUNREG, &unreg) ? -errno : 0;
}

int app_delete(int fd, const char *name)
{
	return ioctl(fd, DIAG_IOCSDEL, name) ? -errno : 0;
}

int app_write(int fd, int index, const void *data, size_t size)
{
	struct iovec parts[] = { { &index, sizeof(index) },
				 { (void *)data, size } };
	ssize_t done = writev(fd, parts, 2);

	return done < 0 ? -errno : done - (ssize_t)sizeof(index);
}

int app_register(int fd, const char *description, void *word)
{
	int index = app_try(fd, app_request(description, word));

	if (index < 0)
		die("can't register '%s': %s", description, strerror(-index));
	return index;
}
