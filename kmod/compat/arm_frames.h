/* SPDX-License-Identifier: GPL-2.0 */
/* The walk over the frames of 32-bit ARM. */
#ifndef STK_COMPAT_ARM_FRAMES_H
#define STK_COMPAT_ARM_FRAMES_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <asm/stacktrace.h>

/* Thumb-2 code has its frame pointer in r7, which the kernel overlooks before Linux 3.16. */
#ifdef CONFIG_THUMB2_KERNEL
#define stk_thread_saved_fp(task) (task_thread_info(task)->cpu_context.r7)
#define STK_ARM_FRAME_POINTER 7
#else
#define stk_thread_saved_fp thread_saved_fp
#define STK_ARM_FRAME_POINTER 11
#endif

#ifndef frame_pointer
#define frame_pointer(regs) ((regs)->uregs[STK_ARM_FRAME_POINTER])
#endif

#ifndef HAVE_ARM_CURRENT_FRAME
static inline void arm_get_current_stackframe(struct pt_regs *regs,
					      struct stackframe *frame)
{
	*frame = (struct stackframe){ .fp = frame_pointer(regs),
				      .sp = regs->ARM_sp,
				      .lr = regs->ARM_lr,
				      .pc = regs->ARM_pc };
}
#endif

/*
 * Corrects @to, which the unwinder has made of @from. That was no return address, but an
 * instruction in a function's body. Any context.
 */
#if defined(CONFIG_ARM_UNWIND) && !defined(HAVE_ARM_CURRENT_FRAME)
#define STK_ARM_MAY_POP_LR
void stk_arm_leaf(void);
void stk_arm_mend_step(struct stackframe *to, const struct stackframe *from);
#else
#define stk_arm_mend_step(to, from) ((void)0)
#endif

#endif /* STK_COMPAT_ARM_FRAMES_H */
