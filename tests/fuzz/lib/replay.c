// SPDX-License-Identifier: GPL-2.0
/* Takes the place of libFuzzer: runs a target on each file that is named. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/lib/fuzz.h"
#include "util/file.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		int fd = open(argv[i], O_RDONLY);
		struct buf file = {};
		u8 *exact;

		fuzz_require(fd >= 0 && !file_read(fd, "", &file, SIZE_MAX));
		close(fd);
		/* Without a buffer's spare room, so that a read past the end shows. */
		exact = memcpy(xzalloc(file.size), file.data, file.size);
		LLVMFuzzerTestOneInput(exact, file.size);
		free(exact);
		buf_free(&file);
	}
	return 0;
}
