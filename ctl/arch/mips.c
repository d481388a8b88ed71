// SPDX-License-Identifier: GPL-2.0
/* Describes 32-bit MIPS, with the convention o32. Its instructions are not decoded. */
#include <elf.h>

#include "arch/abi.h"

const struct abi abi_mips = {
	.machine = EM_MIPS,
	.shares_machine = true,
/* The pieces of a variable are placed in little-endian order. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	.kernels = { "mips*" },
#endif
	.word = 4,
	.sp = 29,
	.link = 31,
	.pc = 32,
	.nr_regs = 32,
	.insn_unit = 4,
	.convention = { .nr_arguments = 4,
			.arguments = { 4, 5, 6, 7 },
			.nr_hooked = 32,
			.structs_in_memory = true,
			.splits = true,
			.has_home_words = true,
			.hooks_read_stack = true },
};
