/* SPDX-License-Identifier: GPL-2.0 */
/* Where a calling convention puts parameters and results. */
#ifndef STKCTL_ARCH_ABI_H
#define STKCTL_ARCH_ABI_H

#include "debuginfo/variable.h"

struct abi {
	u32 machine; /* EM_* */
	u32 word; /* in bytes */
};

/* That of the running kernel, whose pointers have @word bytes. */
struct abi abi_of_kernel(u32 word);

/* Which word of the arguments comes in the register of DWARF's @number, or -1. */
int abi_argument_in(struct abi abi, u64 number);

/* Whether a kprobe has that register. */
bool abi_has_register(struct abi abi, u64 number);

/* The word of the arguments that is at the frame's address, or -1 if hooks lack it. */
int abi_first_on_stack(struct abi abi);

/* Gives pieces to a function's parameters, in order, and its result, which is last. */
void abi_place(struct abi abi, const struct spot *spot, struct buf *variables);

#endif /* STKCTL_ARCH_ABI_H */
