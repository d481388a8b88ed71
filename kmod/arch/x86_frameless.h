/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64 with frame pointers: the caller of a function that has no frame at the moment. */
#ifndef STK_ARCH_X86_FRAMELESS_H
#define STK_ARCH_X86_FRAMELESS_H

#include "base/kstack.h"

/* Adds the caller that @regs->bp leads past, if there is one. Any context. */
#ifdef CONFIG_UNWINDER_ORC
static inline void stk_x86_add_frameless(struct stk_frames *frames,
					 const struct pt_regs *regs)
{
}
#else
void stk_x86_add_frameless(struct stk_frames *frames,
			   const struct pt_regs *regs);
#endif

#endif /* STK_ARCH_X86_FRAMELESS_H */
