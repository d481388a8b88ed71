// SPDX-License-Identifier: GPL-2.0
/*
 * Any other architecture, and x86 with the unwinder that guesses. Kprobes count
 * and time, and tasks are listed, but every stack is marked cut.
 */

#include <linux/mm.h>

#include "arch/arch.h"

void stk_arch_unwind_callers(struct stk_frames *frames,
			     const struct stk_origin *origin)
{
	stk_frames_cut(frames);
}

void stk_arch_unwind_switched_out(struct stk_frames *frames,
				  struct task_struct *task)
{
	stk_frames_cut(frames);
}

void stk_arch_unwind_regs(struct stk_frames *frames, struct pt_regs *regs)
{
	stk_frames_cut(frames);
}

void stk_arch_unwind_interrupted(struct stk_frames *frames)
{
	stk_frames_cut(frames);
}

void stk_arch_unwind_self(struct stk_frames *frames)
{
	stk_frames_cut(frames);
}

bool stk_arch_register(const struct pt_regs *regs, unsigned int n,
		       unsigned long *value)
{
	return false;
}

int stk_arch_argument_index(unsigned int n)
{
	return -1;
}

bool stk_arch_stack_argument(const struct stk_origin *origin, unsigned int n,
			     unsigned long *value)
{
	return false;
}

unsigned long stk_arch_return_address(struct pt_regs *regs, unsigned long *key)
{
	*key = 0;
	return 0;
}

bool stk_arch_is_memory(unsigned long address)
{
	return virt_addr_valid((void *)address);
}
