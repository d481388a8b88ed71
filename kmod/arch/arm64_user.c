// SPDX-License-Identifier: GPL-2.0
/* arm64: the registers and the memory of user space. */

#include <linux/sched/task_stack.h>

#include "arch/user.h"
#include "compat/memory.h"

#ifdef HAVE_ARM64_THREAD_UW
#define stk_saved_tls(task) ((task)->thread.uw.tp_value)
#else
#define stk_saved_tls(task) ((task)->thread.tp_value)
#endif

/* The table's address, without the ASID and the flags. */
#define STK_TTBR_ADDRESS GENMASK(47, 6)

bool stk_arch_user_regs(struct stk_user_regs *user, struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);
	bool compat = compat_user_mode(regs);
	unsigned int i;

	user->abi = compat ? STK_ABI_ARM : STK_ABI_ARM64;
	user->red_zone = 0;
	user->address_mask = compat ? U32_MAX : TASK_SIZE_64 - 1;
	user->pc = regs->pc;
	user->sp = user_stack_pointer(regs);
	user->thread_pointer = task == current && !compat ?
				       read_sysreg(tpidr_el0) :
				       stk_saved_tls(task);
	user->count = compat ? 15 : 31;
	for (i = 0; i < user->count; i++)
		user->values[i] = regs->regs[i];
	return true;
}

bool stk_arch_user_read(void *to, const void __user *from, size_t size)
{
	u64 table = read_sysreg(ttbr0_el1) ^ virt_to_phys(current->mm->pgd);

	/* Emulated PAN loads the current task's own table for each access. */
	if (!system_uses_ttbr0_pan() && table & STK_TTBR_ADDRESS)
		return false;
	return stk_user_read_nofault(to, from, size);
}
