// SPDX-License-Identifier: GPL-2.0
/* Any other architecture has no user stacks. */

#include "arch/user.h"

bool stk_arch_user_regs(struct stk_user_regs *user, struct task_struct *task)
{
	return false;
}

bool stk_arch_user_read(void *to, const void __user *from, size_t size)
{
	return false;
}
