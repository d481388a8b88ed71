/* SPDX-License-Identifier: GPL-2.0 */
/* Reads in a function's code what it does with the result of one of its calls. */
#ifndef STKCTL_ARCH_FATE_H
#define STKCTL_ARCH_FATE_H

#include "record/debug.h"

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

/*
 * For a call that has returned @result to @address in the running kernel, in a function that then
 * returned @caller_result. Each is an error, or 0. The thin build always says FATE_UNKNOWN.
 */
enum fate fate_find(struct code_reader *reader, u64 address, s32 result,
		    s32 caller_result);

#endif /* STKCTL_ARCH_FATE_H */
