/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture provides for user stacks. Any context. */
#ifndef STK_ARCH_USER_H
#define STK_ARCH_USER_H

#include <linux/sched.h>
#include <stk/record.h>

#include "arch/arguments.h"

#define STK_MAX_UREGS 32
/* If not, @address_mask below is all ones. */
#define STK_ARCH_SIGNS_POINTERS IS_ENABLED(CONFIG_ARM64)

struct stk_user_regs {
	enum stk_abi abi;
	unsigned int red_zone; /* bytes below @sp that are still in use */
	unsigned long address_mask; /* takes the signature off a pointer */
	unsigned long pc;
	unsigned long sp;
	unsigned long thread_pointer;
	unsigned int count;
	unsigned long values[STK_MAX_UREGS]; /* by DWARF's numbers */
};

/* @task is current, or off its CPU with its stack held. False if unsupported. */
bool stk_arch_user_regs(struct stk_user_regs *user, struct task_struct *task);

/*
 * Reads the current task's memory, and takes no fault. Also fails in the middle of
 * a switch, where the page tables are already those of the next task.
 */
bool stk_arch_user_read(void *to, const void __user *from, size_t size);

#endif /* STK_ARCH_USER_H */
