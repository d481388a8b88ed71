/* SPDX-License-Identifier: GPL-2.0 */
/* 32-bit ARM: see arch.h. */
#ifndef STK_ARCH_ARM_H
#define STK_ARCH_ARM_H

#define STK_ARCH_UNWINDER \
	(IS_ENABLED(CONFIG_ARM_UNWIND) ? "EXIDX tables" : "frame pointers")

/* The hook runs after the prologue, so the saved lr must be found. */
#define STK_ARCH_CAN_HOOK_RETURN \
	(IS_ENABLED(CONFIG_ARM_UNWIND) && IS_ENABLED(HAVE_ARM_LR_ADDR))
#define STK_ARCH_HOOK_RETURN_NEEDS "CONFIG_ARM_UNWIND on Linux 5.18 or later"
/* The unwinder searches a table for each function, and then runs that function's opcodes. */
#define STK_ARCH_HOOK_RETURN_VARIES true

/* A kprobe's trap comes through these. */
/* The callers of __get_user_4() and its kind keep r12, which a kretprobe's trampoline does not. */
#define STK_ARCH_NEVER_CHILDREN \
	"*undef*", "optimized_callback", "__get_user_*[1248]",

/* These can run under the lock that the unwinder takes for a module's frame. */
#define STK_ARCH_NEVER_STACKS                                     \
	"_raw_spin_lock_irqsave", "_raw_spin_unlock_irqrestore",  \
		"lock_acquire*", "lock_release", "do_raw_spin_*", \
		"preempt_count_*", "search_index", "unwind_*",    \
		"__list_*_valid*",

/* Nothing but their order identifies hijacked returns. */
#define STK_ARCH_HIJACKS_BY_ORDER

#define stk_arch_in_trap() false
#define stk_arch_first_argument(regs) ((regs)->ARM_r0)

#endif /* STK_ARCH_ARM_H */
