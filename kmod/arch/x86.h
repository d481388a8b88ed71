/* SPDX-License-Identifier: GPL-2.0 */
/* x86: see arch.h. */
#ifndef STK_ARCH_X86_H
#define STK_ARCH_X86_H

#define STK_ARCH_UNWINDER                                                     \
	(IS_ENABLED(CONFIG_UNWINDER_ORC) ? "ORC, with a cache of its rules" : \
					   "frame pointers")
#define STK_ARCH_CAN_HOOK_RETURN true

#ifdef HAVE_X86_IDTENTRY
#define STK_ARCH_NEVER_CHILDREN "optimized_callback",
#define STK_ARCH_NEVER_STACKS
#else
/* A fault in reading a user stack would consume the reason that they go on to read. */
#define STK_ARCH_NEVER_STACKS \
	"do_async_page_fault", "kvm_read_and_reset_pf_reason",
/* These run in a kprobe's traps, where a second breakpoint can be fatal. */
#define STK_ARCH_NEVER_CHILDREN \
	"optimized_callback", "do_debug", "ist_e*", STK_X86_TRAP_NOTIFIERS
#endif

/*
 * Before Linux 3.16, those traps reach kprobes through a chain of notifiers. It is entered before
 * a kprobe counts as running, and a caught return in the middle would end that too early.
 */
#ifdef HAVE_X86_KPROBE_TRAPS
#define STK_X86_TRAP_NOTIFIERS
#else
#define STK_X86_TRAP_NOTIFIERS                                 \
	"*atomic_notifier_call_chain", "notifier_call_chain*", \
		"hw_breakpoint_exceptions_notify", "*_debugreg",
#endif

#ifdef CONFIG_UNWINDER_ORC
#define STK_ARCH_HAS_CACHE
#endif

/* Nothing tells whether a kernel that emulates instructions has had that mended. */
#if defined(HAVE_X86_KPROBE_EMULATION) && defined(STK_HAS_ISA)
bool stk_x86_can_probe(unsigned long address);
#define stk_arch_can_probe stk_x86_can_probe
#endif

#define stk_arch_in_trap() false
#define stk_arch_is_breakpoint(address) (READ_ONCE(*(u8 *)(address)) == 0xcc)
#ifdef CONFIG_X86_64
#define stk_arch_first_argument(regs) ((regs)->di)
#else
#define stk_arch_first_argument(regs) ((regs)->ax)
#endif

#endif /* STK_ARCH_X86_H */
