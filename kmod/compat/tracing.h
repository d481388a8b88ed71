/* SPDX-License-Identifier: GPL-2.0 */
/* The interfaces of ftrace and kprobes. */
#ifndef STK_COMPAT_TRACING_H
#define STK_COMPAT_TRACING_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>

#include "compat/thumb.h"

#ifdef STK_FTRACE
#define STK_HAS_FTRACE true
#else
#define STK_HAS_FTRACE false
#endif

#if defined(CONFIG_DYNAMIC_FTRACE) || defined(CONFIG_MIPS) || \
	defined(CONFIG_RISCV)
#define STK_FTRACE_NEEDS \
	"CONFIG_DYNAMIC_FTRACE_WITH_REGS, on x86, arm64 or ARM without Thumb-2"
#else
#define STK_FTRACE_NEEDS "CONFIG_FUNCTION_TRACER and CONFIG_DYNAMIC_FTRACE"
#endif

#ifndef HAVE_FTRACE_REGS
#define ftrace_regs pt_regs
#endif

/* With this option, every hook gets the registers that we need. */
#ifdef CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS
#define STK_FTRACE_REGS_FLAG 0
#else
#define STK_FTRACE_REGS_FLAG FTRACE_OPS_FL_SAVE_REGS
#endif

/* The guard sees to recursion. ftrace's own check would drop real events. */
#ifdef HAVE_FTRACE_RECURSION_SAFE
#define STK_FTRACE_FLAGS (STK_FTRACE_REGS_FLAG | FTRACE_OPS_FL_RECURSION_SAFE)
#else
#define STK_FTRACE_FLAGS STK_FTRACE_REGS_FLAG
#endif

/* Without the flag, hooks register and never fire while ftrace is off. */
#ifdef HAVE_FTRACE_PERMANENT
#define STK_FTRACE_OFF_IS_SILENT false
#else
#define STK_FTRACE_OFF_IS_SILENT true
#define FTRACE_OPS_FL_PERMANENT 0
#endif

#define STK_FTRACE_SETS_MANY IS_ENABLED(HAVE_FTRACE_SET_FILTER_IPS)

#ifdef STK_FTRACE
#ifdef HAVE_FTRACE_SET_FILTER_IPS
#define STK_FTRACE_SITES_PER_OPS UINT_MAX
#else
/* Each site that is added copies all before it, so many need many ops. */
#define STK_FTRACE_SITES_PER_OPS 1024U

static inline int stk_ftrace_set_filter_ips(struct ftrace_ops *ops,
					    unsigned long *sites,
					    unsigned int count, int remove,
					    int reset)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < count && !err; i++) {
		err = ftrace_set_filter_ip(ops, sites[i], remove, reset && !i);
		cond_resched();
	}
	return err;
}

#define ftrace_set_filter_ips stk_ftrace_set_filter_ips
#endif

#ifndef HAVE_FTRACE_FREE_FILTER
static inline void stk_ftrace_free_filter(struct ftrace_ops *ops)
{
	ftrace_set_filter(ops, NULL, 0, 1);
	ftrace_set_notrace(ops, NULL, 0, 1);
}

#define ftrace_free_filter stk_ftrace_free_filter
#endif
#endif /* STK_FTRACE */

/* The bytes of an ftrace site at the start of @function, if a kprobe must go after it; else 0. */
#ifdef STK_ARCH_SKIPS_SITES
unsigned int stk_arch_site_size(unsigned long function);
#else
#define stk_arch_site_size(function) 0
#endif

#ifdef CONFIG_KPROBES
/*
 * Some stable kernels of early 2019 fail with a positive number at an address whose
 * optimised probe has only just been removed. The second try works.
 */
#define stk_register_probe(function, probe, kp)       \
	({                                            \
		kprobe_opcode_t *__addr = (kp)->addr; \
		int __err = (function)(probe);        \
		if (__err > 0) {                      \
			(kp)->addr = __addr;          \
			__err = (function)(probe);    \
		}                                     \
		__err > 0 ? -EAGAIN : __err;          \
	})

/*
 * RHEL 7 refuses a probe on an instruction that is relative to ip. If a function that stk hooks
 * for its own needs begins by loading eax or comparing, this is the size of that; otherwise 0.
 */
static inline unsigned int stk_kprobe_harmless_size(const struct kprobe *kp)
{
	u8 code[2];

	if (!IS_ENABLED(CONFIG_X86_64) || !kp->symbol_name ||
	    copy_from_kernel_nofault(code, kp->addr, sizeof(code)))
		return 0;
	if (code[0] == 0x8b && code[1] == 0x05)
		return 6;
	return code[0] == 0x83 && code[1] == 0x3d ? 7 : 0;
}

static inline int stk_register_kprobe(struct kprobe *kp)
{
	int err = stk_thumb_prepare(kp);

	if (err)
		return err;
	err = stk_register_probe(register_kprobe, kp, kp);
	/* By now, the kernel has turned a name into an address. */
	if (err != -EINVAL || kp->offset || !kp->addr)
		return err;
	kp->offset = stk_arch_site_size((unsigned long)kp->addr) ?:
			     stk_kprobe_harmless_size(kp);
	if (!kp->offset)
		return err;
	kp->symbol_name = NULL;
	return register_kprobe(kp);
}

static inline int stk_register_kretprobe(struct kretprobe *rp)
{
	int err = stk_thumb_prepare(&rp->kp);

	if (err)
		return err;
	return stk_register_probe(register_kretprobe, rp, &rp->kp);
}

#define register_kprobe stk_register_kprobe
#define register_kretprobe stk_register_kretprobe
#endif

#ifndef HAVE_KRETPROBE_INSTANCE
struct kretprobe_instance {
	long unused;
	char data[];
};
#endif

/* For source/safety.c: what else must never be timed. Each ends in a comma. */
#ifdef CONFIG_RETHOOK
#define STK_NEVER_RETHOOK "*rethook*",
#else
#define STK_NEVER_RETHOOK
#endif

/* Returns in another task. With the graph tracer, it has no site. */
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
#define STK_NEVER_SWITCH
#else
#define STK_NEVER_SWITCH "__switch_to",
#endif

/* Nothing tells here, or not always, when the kretprobe locks are held or waited for. */
#if defined(HAVE_KRETPROBE_LOCKS) && !defined(HAVE_KPROBE_BUSY)
#define STK_NEVER_LOCKS \
	"*_spin_*", "_raw_qspin_*", "pv_*", "kvm_wait", "kvm_kick_cpu",
#define STK_ALL_CHILDREN "every function but the spinlocks"
#else
#define STK_ALL_CHILDREN "every function"
#define STK_NEVER_LOCKS
#endif

/* May sleep. Only setting a filter tells whether ftrace has a record of an address. */
static inline bool stk_ftrace_has_record(unsigned long address)
{
#ifdef CONFIG_DYNAMIC_FTRACE
	struct ftrace_ops ops = {};
	int err = ftrace_set_filter_ip(&ops, address, 0, 1);

	ftrace_free_filter(&ops);
	return !err;
#else
	return false;
#endif
}

/*
 * May sleep. A symbol's size less the pointer to an ftrace_ops that may lie before the next
 * function. The kernel would take a kprobe there, and crash in that function's next hook.
 */
static inline unsigned long stk_code_size(unsigned long start,
					  unsigned long size)
{
	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS) &&
	    size > sizeof(void *) && stk_ftrace_has_record(start + size))
		return size - sizeof(void *);
	return size;
}

/*
 * With kCFI, that code may end in the hash of the next function's type, or else in an instruction.
 * A kprobe on the hash fails every call through a pointer. On x86 it has a symbol of its own.
 */
#if (defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)) && !defined(CONFIG_X86)
#define STK_CFI_HASH_SIZE sizeof(u32)
#else
#define STK_CFI_HASH_SIZE 0
#endif

/* Whether kretprobe instances come from an objpool. */
#define STK_HAS_OBJPOOL IS_ENABLED(HAVE_OBJPOOL)

/* It skips its callers' frames, so the next return would go to where it was called. */
#ifdef HAVE_BPF_THROW
#define STK_NEVER_THROW "bpf_throw",
#else
#define STK_NEVER_THROW
#endif

#define STK_COMPAT_NEVER_CHILDREN \
	STK_NEVER_THROW STK_NEVER_RETHOOK STK_NEVER_SWITCH STK_NEVER_LOCKS

/*
 * Before Linux 3.14 an ftrace_ops has no private member, so ours are followed by one. Without
 * ftrace, the struct may have no members at all, and no handler is called.
 */
#ifdef STK_FTRACE
#define stk_ftrace_private(ops) (*(void **)((ops) + 1))
#else
#define stk_ftrace_private(ops) NULL
#endif

#endif /* STK_COMPAT_TRACING_H */
