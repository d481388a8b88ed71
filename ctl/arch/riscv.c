// SPDX-License-Identifier: GPL-2.0
/* Describes 64-bit RISC-V. Its instructions are not decoded. */
#include <elf.h>

#include "arch/abi.h"

const struct abi abi_riscv64 = {
	.machine = EM_RISCV,
	.shares_machine = true,
	.kernels = { "riscv*" },
	.word = 8,
	.sp = 2,
	.fp = 8,
	.link = 1,
	.pc = 32,
	.nr_regs = 32,
	.insn_unit = 2,
	.entry_padding = 8, /* the no-ops of an ftrace site */
	.relative_reloc = R_RISCV_RELATIVE,
	.lacks_fp_chain = true,
	.convention = { .nr_arguments = 8,
			.arguments = { 10, 11, 12, 13, 14, 15, 16, 17 },
			.nr_hooked = 32,
			.large_by_address = true,
			.splits = true,
			.packs_registers = true,
			.hooks_read_stack = true },
};
