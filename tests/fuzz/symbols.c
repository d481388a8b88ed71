// SPDX-License-Identifier: GPL-2.0
/* The file of --symbols, and a log that it names. An input is a log, a NUL and that file. */
#include "cli/command.h"
#include "lib/fuzz.h"

void fuzz(const u8 *data, size_t size)
{
	const u8 *end = memchr(data, '\0', size);
	struct buf __free(buf) words = {};

	if (!end)
		return;
	buf_printf(&words, "--folded --symbols %s FILE",
		   fuzz_file("symbols", end + 1, data + size - end - 1));
	fuzz_fd(data, end - data);
	fuzz_command(&flame_command, buf_str(&words));
}
