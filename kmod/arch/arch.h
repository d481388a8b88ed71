/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture provides. Any context, unless stated. */
#ifndef STK_ARCH_H
#define STK_ARCH_H

#include <linux/sched.h>

#include "collect/kstack.h"
#include "origin.h"

#define STK_ARCH_UNWINDER \
	(IS_ENABLED(CONFIG_UNWINDER_ORC) ? "ORC" : "frame pointers")

/*
 * These add frames, innermost first, with real callers in place of return
 * trampolines. A stack that does not reach its task's first frame is marked cut.
 */

/* The callers of the hooked function. Inside the guard. */
void stk_arch_unwind_callers(struct stk_frames *frames,
			     const struct stk_origin *origin);
/* Under @task's pi_lock. If it runs meanwhile, the result is harmless junk. */
void stk_arch_unwind_switched_out(struct stk_frames *frames,
				  struct task_struct *task);
/* From an interrupt of the current task: where that was. */
void stk_arch_unwind_interrupted(struct stk_frames *frames,
				 struct task_struct *task);
/* The current task, from here. */
void stk_arch_unwind_self(struct stk_frames *frames, struct task_struct *task);

/* Where a function's ftrace site would be, if it has one. */
unsigned long stk_arch_ftrace_site(unsigned long function);

#endif /* STK_ARCH_H */
