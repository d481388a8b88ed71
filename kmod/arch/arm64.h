/* SPDX-License-Identifier: GPL-2.0 */
/* arm64: see arch.h. */
#ifndef STK_ARCH_ARM64_H
#define STK_ARCH_ARM64_H

#include <asm/ptrace.h>
#include <asm/sysreg.h>

#define STK_ARCH_UNWINDER "frame records"
#define STK_ARCH_CAN_HOOK_RETURN true
/* Every timed call returns through the first. The second is the end of an interrupt. */
#define STK_ARCH_NEVER_CHILDREN \
	"trampoline_probe_handler", "arm64_preempt_schedule_irq",
#define STK_ARCH_NEVER_STACKS

/* Debug exceptions stay masked for as long as one is being handled. */
#define stk_arch_in_trap() (read_sysreg(daif) & PSR_D_BIT)
#define stk_arch_first_argument(pt_regs) ((pt_regs)->regs[0])

#endif /* STK_ARCH_ARM64_H */
