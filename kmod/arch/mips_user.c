// SPDX-License-Identifier: GPL-2.0
/* 32-bit MIPS: the registers and the memory of user space. */

#include <linux/sched/task_stack.h>

#include "arch/link.h"
#include "arch/user.h"
#include "compat/memory.h"

#define STK_CAUSE_SYSCALL 8
/* v0 to a3, t9, gp, sp and ra. A system call saves no others. */
#define STK_SYSCALL_SAVES 0xb20000fcU
/* All but zero, and the two that are the kernel's. */
#define STK_EXCEPTION_SAVES 0xf3fffffeU
#define STK_FP 30
/* The thread pointer lies this far past the thread's control block. */
#define STK_TLS_BIAS 0x7000

/* A system call leaves fp for the kernel's functions to save, so their frames tell it. */
static noinline unsigned long stk_mips_user_fp(struct task_struct *task)
{
	struct stk_walker walker = { .hijacks.task = task };

	if (task == current)
		stk_link_place_of_caller(&walker.at);
	else
		stk_link_place_of_task(&walker.at, task);
	return stk_link_walk(&walker) ? walker.at.fp : 0;
}

bool stk_arch_user_regs(struct stk_user_regs *user, struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);
	bool in_syscall = (regs->cp0_cause & CAUSEF_EXCCODE) >>
				  CAUSEB_EXCCODE ==
			  STK_CAUSE_SYSCALL;
	u32 saved = in_syscall ? STK_SYSCALL_SAVES : STK_EXCEPTION_SAVES;
	unsigned long tls = task_thread_info(task)->tp_value;
	unsigned int i;

	user->abi = STK_ABI_MIPS;
	user->red_zone = 0;
	user->address_mask = ULONG_MAX;
	user->pc = regs->cp0_epc;
	user->sp = regs->regs[29];
	user->thread_pointer = tls ? tls - STK_TLS_BIAS : 0;
	user->count = ARRAY_SIZE(regs->regs);
	for (i = 0; i < user->count; i++)
		user->values[i] = saved & BIT(i) ? regs->regs[i] : 0;
	if (in_syscall)
		user->values[STK_FP] = stk_mips_user_fp(task);
	return true;
}

/* A switch takes this CPU out of the mask of the address space that it leaves. */
bool stk_arch_user_read(void *to, const void __user *from, size_t size)
{
	return cpumask_test_cpu(raw_smp_processor_id(),
				mm_cpumask(current->mm)) &&
	       stk_user_read_nofault(to, from, size);
}
