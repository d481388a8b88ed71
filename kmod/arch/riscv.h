/* SPDX-License-Identifier: GPL-2.0 */
/* 64-bit RISC-V: see arch.h. */
#ifndef STK_ARCH_RISCV_H
#define STK_ARCH_RISCV_H

#define STK_ARCH_UNWINDER "frame pointers"
#define STK_ARCH_CAN_HOOK_RETURN false

/* A kprobe's trap comes through these. */
#define STK_ARCH_NEVER_CHILDREN                                       \
	"*_exception", "handle_break", "do_trap_break", "irqentry_*", \
		"probe_*_handler", "simulate_*", "patch_insn_*",      \
		"__patch_insn_*", "patch_map",
#define STK_ARCH_NEVER_STACKS

/* The function graph tracer notes where it found a return address only for as long as its hook runs. */
#define stk_arch_graph_key(entry) ((entry)->fp)

#define stk_arch_in_trap() false
#define stk_arch_first_argument(regs) ((regs)->a0)

#endif /* STK_ARCH_RISCV_H */
