// SPDX-License-Identifier: GPL-2.0
/* A recording as it is, with its headers and checksums. One that is cut needs none. */
#include "cli/command.h"
#include "lib/fuzz.h"

void fuzz(const u8 *data, size_t size)
{
	fuzz_fd(data, size);
	fuzz_command(&report_command, "--strict FILE");
}
