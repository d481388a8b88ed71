/* SPDX-License-Identifier: GPL-2.0 */
/* Where a calling convention puts parameters and results. */
#ifndef STKCTL_ARCH_ABI_H
#define STKCTL_ARCH_ABI_H

#include "util/util.h"

struct abi {
	u32 machine; /* EM_* */
	u32 word; /* in bytes */
};

/* What a convention needs to know of a type. */
struct abi_value {
	u64 size;
	u64 alignment; /* 0 for what has rules of its own */
	bool has_members;
};

/* The words of the arguments that hold a parameter, or its address. */
struct abi_words {
	u64 first;
	u64 count;
	bool by_address;
};

/* How far a function's parameters have been placed. */
struct abi_layout {
	struct abi abi;
	u64 next; /* word */
	u64 next_on_stack; /* x86-64 goes back to registers that are left over */
	bool is_unsure;
};

/* That of the running kernel, whose pointers have @word bytes. */
struct abi abi_of_kernel(u32 word);

/* Which word of the arguments comes in the register of DWARF's @number, or -1. */
int abi_argument_in(struct abi abi, u64 number);

/* Whether a kprobe has that register. */
bool abi_has_register(struct abi abi, u64 number);

/* The word of the arguments that is at the frame's address, or -1 if hooks lack it. */
int abi_first_on_stack(struct abi abi);

/* Whether a hook at the entry can read that @word of the arguments. */
bool abi_has_argument(struct abi abi, u64 word);

/* Begins @layout. Returns whether @result comes back in a general register. */
bool abi_place_result(struct abi_layout *layout, struct abi abi,
		      struct abi_value result);

/* Places the next parameter. False if the rules for it are not known. */
bool abi_place_parameter(struct abi_layout *layout, struct abi_value parameter,
			 struct abi_words *words);

#endif /* STKCTL_ARCH_ABI_H */
