// SPDX-License-Identifier: GPL-2.0
/* x86: ftrace's sites, and the registers and the memory of the kernel. */

#include <linux/mm.h>
#include <linux/uaccess.h>

#include "arch/arguments.h"
#include "arch/arch.h"
#include "arch/code.h"

#define STK_ENDBR64 0xfa1e0ff3
/* What the kernel overwrites it with, in a function that is not to be called. */
#define STK_ENDBR64_SEALED 0x001f0f66
#define STK_ENDBR64_SEALED_UDB 0xd6401f0f

/*
 * Given a function's start, ftrace also accepts a site anywhere inside it, such
 * as that of an overridden weak function, which has no name and never runs.
 */
unsigned long stk_arch_ftrace_site(unsigned long function, unsigned long size)
{
	u32 insn;

	if (copy_from_kernel_nofault(&insn, (void *)function, sizeof(insn)))
		return 0;
	if (insn == STK_ENDBR64 || insn == STK_ENDBR64_SEALED ||
	    insn == STK_ENDBR64_SEALED_UDB) {
		function += sizeof(insn);
		if (copy_from_kernel_nofault(&insn, (void *)function,
					     sizeof(insn)))
			return 0;
	}

	switch (insn & 0xff) {
	case 0x0f: /* the two kinds of no-op */
	case 0x66:
	case 0x3e: /* that of a 32-bit kernel */
	case 0xe8: /* call */
	case 0xe9: /* jmp, to a BPF trampoline */
	case 0xcc: /* being patched */
		return function;
	}
	return 0;
}

#if defined(HAVE_X86_KPROBE_EMULATION) && defined(STK_HAS_ISA)
bool stk_x86_can_probe(unsigned long address)
{
	u8 bytes[STK_CODE_WINDOW] = {}, mark = 0;
	struct stk_code code = { &STK_ISA, address, 1, bytes, &mark };
	unsigned int i = 0;

	/* The text may end before the window does. */
	while (i < sizeof(bytes) &&
	       !copy_from_kernel_nofault(bytes + i, (void *)address + i, 1))
		i++;
	stk_code_rewind(&code);
	return !stk_code_next(&code) || !code.insn.is_fragile;
}
#endif

#define STK_WORD(name) (offsetof(struct pt_regs, name) / sizeof(long))

#ifdef CONFIG_X86_64
/* By DWARF's numbers. */
static const u8 stk_x86_words[] = {
	STK_WORD(ax),  STK_WORD(dx),  STK_WORD(cx),  STK_WORD(bx),
	STK_WORD(si),  STK_WORD(di),  STK_WORD(bp),  STK_WORD(sp),
	STK_WORD(r8),  STK_WORD(r9),  STK_WORD(r10), STK_WORD(r11),
	STK_WORD(r12), STK_WORD(r13), STK_WORD(r14), STK_WORD(r15),
};

#define stk_x86_argument_register(n) stk_argument_register(STK_ABI_X86_64, n)
#define stk_x86_argument_offset(n) stk_argument_offset(STK_ABI_X86_64, n)
#else
static const u8 stk_x86_words[] = {
	STK_WORD(ax), STK_WORD(cx), STK_WORD(dx), STK_WORD(bx),
	STK_WORD(sp), STK_WORD(bp), STK_WORD(si), STK_WORD(di),
};

/* Unlike programs, a 32-bit kernel passes the first three words in ax, dx and cx. */
static int stk_x86_argument_register(unsigned int n)
{
	static const u8 numbers[] = { 0, 2, 1 };

	return n < ARRAY_SIZE(numbers) ? numbers[n] : -1;
}

#define stk_x86_argument_offset(n) stk_argument_offset(STK_ABI_I386, (n) - 3)
#endif

bool stk_arch_register(const struct pt_regs *regs, unsigned int n,
		       unsigned long *value)
{
	if (n >= ARRAY_SIZE(stk_x86_words))
		return false;
	*value = ((const unsigned long *)regs)[stk_x86_words[n]];
	return true;
}

int stk_arch_argument_index(unsigned int n)
{
	int number = stk_x86_argument_register(n);

	return number < 0 ? -1 : stk_x86_words[number];
}

bool stk_arch_stack_argument(const struct stk_origin *origin, unsigned int n,
			     unsigned long *value)
{
	return !copy_from_kernel_nofault(value,
					 (void *)origin->regs->sp +
						 stk_x86_argument_offset(n),
					 sizeof(*value));
}

unsigned long stk_arch_return_address(struct pt_regs *regs, unsigned long *key)
{
	*key = regs->sp;
	return *(unsigned long *)regs->sp;
}

#if defined(STK_FTRACE) && defined(CONFIG_KRETPROBES)
#include "compat/kretprobe.h"

/* Every hook gets at least the arguments, sp and bp, laid out as a pt_regs. */
bool stk_arch_hook_return(struct stk_kretprobe *probe, unsigned long site,
			  struct ftrace_regs *fregs)
{
	return stk_kretprobe_call(probe, (struct pt_regs *)fregs);
}
#endif

/*
 * This also keeps from faults that old kernels mishandle: in an NMI, before a
 * fault's handler has read CR2, and in the vsyscall page.
 */
bool stk_arch_is_memory(unsigned long address)
{
	const pteval_t wrong = _PAGE_PCD | _PAGE_PWT | _PAGE_USER;
	unsigned int level;
	pte_t *entry = lookup_address(address, &level);

	return entry &&
	       (pte_flags(*entry) & (_PAGE_PRESENT | wrong)) == _PAGE_PRESENT;
}
