// SPDX-License-Identifier: GPL-2.0
/* Other tools' text, and the flame graph of it. */
#include "cli/command.h"
#include "lib/fuzz.h"

void fuzz(const u8 *data, size_t size)
{
	static const char *const ways[] = {
		"--folded FILE",
		"FILE",
		"--folded --reverse FILE",
		"--reverse --icicle --diff FILE FILE FILE",
		"--folded --diff FILE FILE FILE",
	};

	fuzz_fd(data, size);
	fuzz_command(&flame_command, ways[size % ARRAY_SIZE(ways)]);
}
