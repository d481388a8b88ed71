// SPDX-License-Identifier: GPL-2.0
/* 64-bit RISC-V: the registers and the memory of user space. */

#include <linux/sched/task_stack.h>

#include "arch/user.h"
#include "compat/memory.h"

bool stk_arch_user_regs(struct stk_user_regs *user, struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);
	unsigned int i;

#ifdef CONFIG_COMPAT
	if (test_tsk_thread_flag(task, TIF_32BIT))
		return false;
#endif
	user->abi = STK_ABI_RISCV64;
	user->red_zone = 0;
	user->address_mask = ULONG_MAX;
	user->pc = regs->epc;
	user->sp = regs->sp;
	user->thread_pointer = regs->tp;
	user->count = 32;
	for (i = 0; i < user->count; i++)
		stk_arch_register(regs, i, &user->values[i]);
	return true;
}

bool stk_arch_user_read(void *to, const void __user *from, size_t size)
{
	return (csr_read(CSR_SATP) & SATP_PPN) ==
		       virt_to_pfn(current->mm->pgd) &&
	       stk_user_read_nofault(to, from, size);
}
