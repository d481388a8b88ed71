/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's code, one function at a time. */
#ifndef STKCTL_ARCH_CODE_READER_H
#define STKCTL_ARCH_CODE_READER_H

#include "util/util.h"

struct code_piece {
	const char *name; /* as in kallsyms */
	u64 start;
	u32 size;
	const u8 *bytes; /* NULL unless they were asked for, and could be read */
};

struct code_reader {
	/* The function, or its cold part, at @address. False if there is none. It lasts as long as @reader. */
	bool (*find)(struct code_reader *reader, u64 address, bool with_bytes,
		     struct code_piece *piece);
	unsigned int word; /* of the kernel */
};

#endif /* STKCTL_ARCH_CODE_READER_H */
