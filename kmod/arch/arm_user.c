// SPDX-License-Identifier: GPL-2.0
/* 32-bit ARM: the registers and the memory of user space. */

#include <linux/sched/task_stack.h>

#include "arch/user.h"
#include "compat/memory.h"

bool stk_arch_user_regs(struct stk_user_regs *user, struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);
	unsigned int i;

	user->abi = STK_ABI_ARM;
	user->red_zone = 0;
	user->address_mask = ULONG_MAX;
	user->pc = regs->ARM_pc;
	user->sp = regs->ARM_sp;
	/* The first of two registers; before Linux 3.11, the only one. */
	user->thread_pointer =
		*(unsigned long *)&task_thread_info(task)->tp_value;
	user->count = 15;
	for (i = 0; i < user->count; i++)
		user->values[i] = regs->uregs[i];
	return true;
}

bool stk_arch_user_read(void *to, const void __user *from, size_t size)
{
	/* With LPAE, PAN keeps the table's register as it is, too. */
	return cpu_get_pgd() == current->mm->pgd &&
	       stk_user_read_nofault(to, from, size);
}
