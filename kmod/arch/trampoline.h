/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ftrace trampoline of stk's own, which returns at once unless this CPU's word is set. ftrace
 * has a site call it for as long as no other ftrace_ops wants that site.
 */
#ifndef STK_ARCH_TRAMPOLINE_H
#define STK_ARCH_TRAMPOLINE_H

#include <linux/percpu.h>

/* That probe also stands for a kernel whose ftrace passes no more registers than this saves. */
#if defined(STK_WITH_TRAMPOLINE) && defined(HAVE_X86_NOENDBR)
#define STK_HAS_TRAMPOLINE 1
void stk_trampoline(void);
/* Its address; or 0 if it is not known to be right on this machine. */
unsigned long stk_arch_trampoline(void);
#define stk_ftrace_set_trampoline(ops, address) ((ops)->trampoline = (address))
#else
#define STK_HAS_TRAMPOLINE 0
#define stk_arch_trampoline() 0UL
#define stk_ftrace_set_trampoline(ops, address) ((void)0)
#endif

struct ftrace_regs;

/* Its user defines these. The second is called as an ftrace handler would be. */
DECLARE_PER_CPU(unsigned long, stk_trampoline_word);
void stk_trampoline_call(unsigned long site, unsigned long caller,
			 struct ftrace_regs *fregs);

#define STK_TRAMPOLINE_OPEN 1UL

/* With interrupts off: the current task's calls are wanted from now on. */
static __always_inline void stk_trampoline_open(void)
{
	if (STK_HAS_TRAMPOLINE && !raw_cpu_read(stk_trampoline_word))
		raw_cpu_write(stk_trampoline_word, STK_TRAMPOLINE_OPEN);
}

#endif /* STK_ARCH_TRAMPOLINE_H */
