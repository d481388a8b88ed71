/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64: the registers of user space, of which older kernels save only a part. */
#ifndef STK_ARCH_X86_PARTIAL_H
#define STK_ARCH_X86_PARTIAL_H

#include <linux/sched/task_stack.h>

/*
 * Returns the registers of @task, maybe in @copy, where those that were not saved are 0. NULL if
 * its stack pointer can't be found. As stk_arch_user_regs().
 */
#ifdef HAVE_X86_SWITCH_FRAME
#define stk_x86_user_regs(copy, task) ((void)(copy), task_pt_regs(task))
#else
struct pt_regs *stk_x86_user_regs(struct pt_regs *copy,
				  struct task_struct *task);
#endif

#endif /* STK_ARCH_X86_PARTIAL_H */
