/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ftrace trampoline of stk's own. It looks the site up in a small table of this CPU's, and
 * returns at once unless that wants it. ftrace has a site call it for as long as no other
 * ftrace_ops is on that site.
 */
#ifndef STK_ARCH_TRAMPOLINE_H
#define STK_ARCH_TRAMPOLINE_H

#include <linux/percpu.h>
#include <linux/rcupdate.h>

/* With that option, Tasks RCU waits only for the trampolines that the kernel knows of. */
#if defined(STK_WITH_TRAMPOLINE) && defined(HAVE_X86_NOENDBR) && \
	!defined(CONFIG_TASKS_RCU_TRAMPOLINE_READERS)
#define STK_HAS_TRAMPOLINE 1
void stk_trampoline(void);
/* Its address; or 0 if it is not known to be right on this machine. */
unsigned long stk_arch_trampoline(void);
#define stk_ftrace_set_trampoline(ops, address) ((ops)->trampoline = (address))
/* Waits for the tasks that were preempted in it. */
#define stk_trampoline_wait() synchronize_rcu_tasks()
#else
#define STK_HAS_TRAMPOLINE 0
#define stk_arch_trampoline() 0UL
#define stk_ftrace_set_trampoline(ops, address) ((void)0)
#define stk_trampoline_wait() ((void)0)
#endif

/* The index is the second byte of the address that follows the site. */
#define stk_trampoline_index(site) ((u8)(((site) + 5) >> 8))

union stk_trampoline_table {
	u8 wants[256];
	u64 words[256 / sizeof(u64)];
};

struct ftrace_regs;

/* Its user defines these. The second is called as an ftrace handler would be. */
DECLARE_PER_CPU(union stk_trampoline_table, stk_trampoline_table);
void stk_trampoline_call(unsigned long site, unsigned long caller,
			 struct ftrace_regs *fregs);

#endif /* STK_ARCH_TRAMPOLINE_H */
