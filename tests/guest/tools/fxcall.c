// SPDX-License-Identifier: GPL-2.0
/* fxcall A B: has fx_leaf() called A times by fx_caller_a(), B by fx_caller_b(). */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "fixture/ioctl.h"

int main(int argc, char **argv)
{
	struct fx_request request = { .op = FX_CALLERS };
	int fd = open("/dev/" FX_DEVICE, O_RDWR);

	if (argc != 3)
		errx(2, "usage: fxcall A B");
	request.a = atol(argv[1]);
	request.b = atol(argv[2]);
	if (fd < 0 || ioctl(fd, FX_IOCTL, &request))
		err(1, FX_DEVICE);
	return 0;
}
