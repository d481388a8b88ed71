// SPDX-License-Identifier: GPL-2.0
/* x86-64: the registers and the memory of user space. */

#include <linux/sched/task_stack.h>
#include <asm/desc.h>

#include "arch/user.h"

#define STK_RED_ZONE 128

bool stk_arch_user_regs(struct stk_user_regs *user, struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);
	unsigned long *value = user->values;

	user->address_mask = ULONG_MAX;
	user->pc = regs->ip;
	user->sp = regs->sp;
	*value++ = regs->ax;
	if (user_64bit_mode(regs)) {
		user->abi = STK_ABI_X86_64;
		user->red_zone = STK_RED_ZONE;
		user->thread_pointer = task->thread.fsbase;
		*value++ = regs->dx;
		*value++ = regs->cx;
		*value++ = regs->bx;
		*value++ = regs->si;
		*value++ = regs->di;
		*value++ = regs->bp;
		*value++ = regs->sp;
		*value++ = regs->r8;
		*value++ = regs->r9;
		*value++ = regs->r10;
		*value++ = regs->r11;
		*value++ = regs->r12;
		*value++ = regs->r13;
		*value++ = regs->r14;
		*value++ = regs->r15;
	} else {
		user->abi = STK_ABI_I386;
		user->red_zone = 0;
		user->thread_pointer = get_desc_base(task->thread.tls_array);
		*value++ = regs->cx;
		*value++ = regs->dx;
		*value++ = regs->bx;
		*value++ = regs->sp;
		*value++ = regs->bp;
		*value++ = regs->si;
		*value++ = regs->di;
	}
	user->count = value - user->values;
	return true;
}

#ifdef HAVE_X86_IDTENTRY
bool stk_arch_user_read(void *to, const void __user *from, size_t size)
{
	return !copy_from_user_nmi(to, from, size);
}
#else
#ifndef HAVE_X86_READ_CR3_PA
#define read_cr3_pa() (read_cr3() & PTE_PFN_MASK)
#endif

/*
 * Before 5.8, a hook can run before a fault's handler has read CR2. Before 4.19, the
 * copy does not see that a context switch has loaded the next task's page table.
 */
bool stk_arch_user_read(void *to, const void __user *from, size_t size)
{
	unsigned long fault = read_cr2();

	if (read_cr3_pa() != __pa(current->mm->pgd))
		return false;
	if (!copy_from_user_nmi(to, from, size))
		return true;
	write_cr2(fault);
	return false;
}
#endif
