// SPDX-License-Identifier: GPL-2.0
/*
 * fxcall A B: has fx_leaf() called A times by fx_caller_a(), B by fx_caller_b().
 * fxcall crash N: crashes the kernel, as the enum fx_crash N says.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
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
	if (!strcmp(argv[1], "crash"))
		request = (struct fx_request){ .op = FX_CRASH, .a = request.b };
	if (fd < 0 || ioctl(fd, FX_IOCTL, &request))
		err(1, FX_DEVICE);
	return 0;
}
