/* SPDX-License-Identifier: GPL-2.0 */
/* The ways in which a kprobe can fire, for the trees that kprobes alone time. */
#ifndef STK_COMPAT_PROBE_KINDS_H
#define STK_COMPAT_PROBE_KINDS_H

#include <linux/kprobes.h>

/* Whether arch/code.mk has a decoder for this kernel. */
#define STK_READS_CODE IS_ENABLED(STK_HAS_ISA)

/*
 * On x86, many functions can't have their breakpoint replaced by a jump, and a trap costs
 * several times as much. A function with an entry in the exception table is one of them.
 * Elsewhere, all functions are alike.
 */
#ifdef CONFIG_X86
#include <asm/asm.h>

#define stk_kprobe_traps(address) (READ_ONCE(*(u8 *)(address)) == 0xcc)
#define stk_kprobe_keep_trap() asm volatile("1: nop\n2:\n" _ASM_EXTABLE(1b, 2b))
#else
#define stk_kprobe_traps(address) false
#define stk_kprobe_keep_trap() ((void)0)
#endif

/* Whether the probe on a function that can have a jump is still a breakpoint. */
#if defined(CONFIG_OPTPROBES) && defined(CONFIG_ARM)
#include <asm/opcodes.h>

#define stk_kprobe_awaits_jump(address) \
	(__mem_to_opcode_arm(READ_ONCE(*(u32 *)(address))) == 0xe7f001f8)
#else
#define stk_kprobe_awaits_jump(address) \
	(IS_ENABLED(CONFIG_OPTPROBES) && stk_kprobe_traps(address))
#endif

/* On x86, a probe that joins one without a post_handler may never have its own called. */
#ifdef HAVE_X86_KPROBE_EMULATION
#define stk_kprobe_skips_post(kp) ((kp)->ainsn.boostable)
#else
#define stk_kprobe_skips_post(kp) false
#endif

/* What the probe's breakpoint replaces. */
#ifdef CONFIG_MIPS
#define stk_kprobe_opcode(kp) ((kp)->opcode.word)
#else
#define stk_kprobe_opcode(kp) ((kp)->opcode)
#endif

/*
 * The rest is for source/safety.c. On 32-bit ARM, a CPU that has hit a breakpoint oopses if that is
 * taken out before it has read it, and every CPU takes it out, in stop_machine(). So no breakpoint
 * may be in what they run there, nor in the lock that is taken on the way from one to its kprobe.
 */
#ifdef CONFIG_ARM
#define STK_COMPAT_NO_BREAKPOINT                                              \
	STK_IN_STOP_MACHINE "core_kernel_text", "vmalloc_to_page",            \
		"is_vmalloc_*", "pfn_valid", "*pte_offset_*", "__set_fixmap", \
		"set_pte*", "*_set_pte_ext", "*_flush_kern_tlb_range",        \
		"*_flush_kern_dcache_area", "*_coherent_*_range",             \
		"_raw_spin_lock_irqsave", "_raw_spin_unlock_irqrestore",      \
		"do_raw_spin_*lock", "*preempt_count*",
#else
#define STK_COMPAT_NO_BREAKPOINT
#endif

#define STK_IN_STOP_MACHINE                                             \
	"multi_cpu_stop", "stop_machine_*", "set_state*", "ack_state*", \
		"cpu_relax", "rcu_momentary_*", "rcu_dynticks_*",       \
		"rcu_preempt_*deferred_qs", "*touch_*watchdog*",

/* Whether a call that ftrace hooks is timed from a kprobe, the gate in compat/kretprobe.c. */
#define STK_KRETPROBE_HAS_GATE IS_ENABLED(HAVE_KRETPROBE_LOCKS)

/* Except on x86, the return of a timed call takes these unannounced. */
#ifdef HAVE_KRETPROBE_LOCKS
#define STK_COMPAT_NEVER_UNASKED "*_spin_*",
#else
#define STK_COMPAT_NEVER_UNASKED
#endif

#endif /* STK_COMPAT_PROBE_KINDS_H */
