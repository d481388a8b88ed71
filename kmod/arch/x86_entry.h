/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64: what the kernel's entry code leaves on a stack. Any context. */
#ifndef STK_ARCH_X86_ENTRY_H
#define STK_ARCH_X86_ENTRY_H

#include <linux/mm.h>
#include <linux/ptrace.h>

#ifndef READ_ONCE_NOCHECK
#define READ_ONCE_NOCHECK READ_ONCE
#endif

/* The first frame of a kernel thread lies at most this far below its pt_regs. */
#define STK_FIRST_FRAME_SLACK 64

/* Whether the CPU has pushed @regs. It aligns the stack first. */
static inline bool stk_x86_are_kernel_regs(const struct pt_regs *regs)
{
	return READ_ONCE_NOCHECK(regs->cs) == __KERNEL_CS &&
	       READ_ONCE_NOCHECK(regs->sp) - (unsigned long)(regs + 1) < 16;
}

/* Whether @address lies in the kernel's image, or where modules go. */
static inline bool stk_x86_may_be_text(unsigned long address)
{
	return address >= __START_KERNEL_map && address < MODULES_END;
}

#endif /* STK_ARCH_X86_ENTRY_H */
