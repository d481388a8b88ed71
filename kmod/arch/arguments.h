/* SPDX-License-Identifier: GPL-2.0 */
/* Where a function finds its arguments, at its first instruction. */
#ifndef STK_ARCH_ARGUMENTS_H
#define STK_ARCH_ARGUMENTS_H

#include <stk/record.h>

static inline size_t stk_word_size(enum stk_abi abi)
{
	bool is_narrow = abi == STK_ABI_I386 || abi == STK_ABI_ARM ||
			 abi == STK_ABI_MIPS;

	return is_narrow ? sizeof(u32) : sizeof(u64);
}

static inline bool stk_pushes_return(enum stk_abi abi)
{
	return abi == STK_ABI_X86_64 || abi == STK_ABI_I386;
}

static inline unsigned int stk_arguments_in_registers(enum stk_abi abi)
{
	if (abi == STK_ABI_X86_64)
		return 6;
	if (abi == STK_ABI_ARM64 || abi == STK_ABI_RISCV64)
		return 8;
	return abi == STK_ABI_ARM || abi == STK_ABI_MIPS ? 4 : 0;
}

/* DWARF's number of the register that has word @n; -1 if that is on the stack. */
static inline int stk_argument_register(enum stk_abi abi, unsigned int n)
{
	static const u8 x86_64[] = { 5, 4, 1, 2, 8, 9 };

	if (n >= stk_arguments_in_registers(abi))
		return -1;
	if (abi == STK_ABI_MIPS)
		return 4 + n;
	if (abi == STK_ABI_RISCV64)
		return 10 + n;
	return abi == STK_ABI_X86_64 ? x86_64[n] : n;
}

/* How far above the stack pointer it is, if so. */
static inline unsigned long stk_argument_offset(enum stk_abi abi,
						unsigned int n)
{
	/* There, the caller also makes room for the words that are in registers. */
	if (abi == STK_ABI_MIPS)
		return n * sizeof(u32);
	return (n - stk_arguments_in_registers(abi) + stk_pushes_return(abi)) *
	       stk_word_size(abi);
}

#endif /* STK_ARCH_ARGUMENTS_H */
