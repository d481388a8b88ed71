// SPDX-License-Identifier: GPL-2.0
/* x86: the registers and the memory of user space. */

#include <linux/sched/task_stack.h>
#include <asm/desc.h>

#include "arch/user.h"
#include "arch/x86_partial.h"
#include "compat/memory.h"

#define STK_RED_ZONE 128

#ifdef CONFIG_X86_64
static unsigned long stk_x86_thread_pointer(struct task_struct *task)
{
#ifdef HAVE_X86_FSBASE
	return task->thread.fsbase;
#else
	/* A base below 4 GiB is kept in a descriptor. */
	return task->thread.fs ?:
				 get_desc_base(task->thread.tls_array + FS_TLS);
#endif
}

static void stk_x86_wide_regs(struct stk_user_regs *user,
			      const struct pt_regs *regs,
			      struct task_struct *task)
{
	unsigned long *value = user->values;

	user->abi = STK_ABI_X86_64;
	user->red_zone = STK_RED_ZONE;
	user->thread_pointer = stk_x86_thread_pointer(task);
	*value++ = regs->ax;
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
	user->count = value - user->values;
}
#else
#define stk_x86_wide_regs(user, regs, task) ((void)0)
#endif

static void stk_x86_narrow_regs(struct stk_user_regs *user,
				const struct pt_regs *regs,
				struct task_struct *task)
{
	unsigned long *value = user->values;

	user->abi = STK_ABI_I386;
	user->red_zone = 0;
	user->thread_pointer = get_desc_base(task->thread.tls_array);
	*value++ = regs->ax;
	*value++ = regs->cx;
	*value++ = regs->dx;
	*value++ = regs->bx;
	*value++ = regs->sp;
	*value++ = regs->bp;
	*value++ = regs->si;
	*value++ = regs->di;
	user->count = value - user->values;
}

bool stk_arch_user_regs(struct stk_user_regs *user, struct task_struct *task)
{
	struct pt_regs copy, *regs = stk_x86_user_regs(&copy, task);

	if (!regs)
		return false;
	user->address_mask = ULONG_MAX;
	user->pc = regs->ip;
	user->sp = regs->sp;
	if (user_64bit_mode(regs))
		stk_x86_wide_regs(user, regs, task);
	else
		stk_x86_narrow_regs(user, regs, task);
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

/* Before Linux 3.13, it returns what it has copied and not what is left. */
#ifndef HAVE_X86_SWITCH_FRAME
#define copy_from_user_nmi(to, from, size) \
	(!stk_user_read_nofault(to, from, size))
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
