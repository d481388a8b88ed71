// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64 before Linux 4.9: the entry code saves only the registers that C code may change, and
 * the places of the others hold old values or the kernel's first frames. Before 4.1, a system
 * call does not put the stack pointer there either.
 */

#ifndef HAVE_X86_SWITCH_FRAME

#include <linux/hardirq.h>
#include <asm/irq_regs.h>
#include <asm/unistd.h>

#include "arch/nofault.h"
#include "arch/user.h"
#include "arch/x86_entry.h"
#include "arch/x86_partial.h"

/* An exception leaves -1, and an interrupt the complement of its vector. */
#define stk_x86_in_syscall(regs) ((long)(regs)->orig_ax >= 0)
#define stk_x86_in_irq(regs) ((long)(regs)->orig_ax < -1)

static void stk_x86_keep_only_bp(struct pt_regs *regs, unsigned long bp)
{
	regs->bp = bp;
	regs->bx = 0;
	regs->r12 = 0;
	regs->r13 = 0;
	regs->r14 = 0;
	regs->r15 = 0;
}

#ifdef HAVE_X86_USERSP

#define STK_SYSCALL 0x050f
#define STK_MAX_ENTRY_CODE 256

/* The two instructions with which a system call changes stacks. */
struct stk_x86_stack_change {
	u8 save_sp[5];
	u32 offset;
	u8 load_sp[5];
} __packed;

/* The per-CPU word for the stack pointer is not exported, but the entry code names it. */
static noinline u32 stk_x86_find_sp_offset(void)
{
	struct stk_x86_stack_change code;
	unsigned long entry, at;

	rdmsrl(MSR_LSTAR, entry);
	for (at = entry; at < entry + STK_MAX_ENTRY_CODE; at++) {
		if (!stk_read_kernel(&code, at, sizeof(code)))
			break;
		if (!memcmp(code.save_sp, "\x65\x48\x89\x24\x25", 5) &&
		    !memcmp(code.load_sp, "\x65\x48\x8b\x24\x25", 5))
			return code.offset;
	}
	return 0;
}

/* Where @task's stack was at its last system call, or 0. A switch moves that to the task. */
static unsigned long stk_x86_syscall_sp(struct task_struct *task)
{
	static u32 known;
	unsigned long offset = READ_ONCE(known);

	if (task != current)
		return task->thread.usersp;
	if (unlikely(!offset)) {
		offset = stk_x86_find_sp_offset();
		WRITE_ONCE(known, offset);
	}
	return offset ? this_cpu_read(*(unsigned long __percpu *)offset) : 0;
}

/*
 * A system call lets interrupts in before it has saved anything. Those that were held back until
 * then come at once, so samples often land there. cx still has the way back.
 */
static bool stk_x86_take_entering(struct pt_regs *regs)
{
	struct pt_regs *irq = in_irq() ? get_irq_regs() : NULL;
	unsigned long saved = (unsigned long)task_pt_regs(current);
	u16 insn;

	if (!irq || user_mode(irq) || irq->sp - saved >= sizeof(*regs) ||
	    !stk_arch_user_read(&insn, (void __user *)irq->cx - sizeof(insn),
				sizeof(insn)) ||
	    insn != STK_SYSCALL)
		return false;
	if (irq->sp > saved)
		stk_x86_keep_only_bp(regs, irq->bp);
	regs->ip = irq->cx;
	return true;
}

/* A new thread, and one that is about to handle a signal, have been given another stack. */
static bool stk_x86_lacks_sp(struct task_struct *task, struct pt_regs *regs)
{
	return stk_x86_in_syscall(regs) && user_64bit_mode(regs) &&
	       !(task_thread_info(task)->status & TS_COMPAT) &&
	       (regs->ax || (regs->orig_ax != __NR_clone &&
			     regs->dx != regs->sp + sizeof(long)));
}

/* A function's frame begins with the caller's bp, right below its return address. */
struct pt_regs *stk_x86_user_regs(struct pt_regs *copy,
				  struct task_struct *task)
{
	*copy = *task_pt_regs(task);
	if (stk_x86_may_be_text(copy->bp))
		stk_x86_keep_only_bp(copy, copy->r12);
	else if (stk_x86_may_be_text(copy->bx) || stk_x86_in_irq(copy))
		stk_x86_keep_only_bp(copy, copy->bp);

	if ((task == current && stk_x86_take_entering(copy)) ||
	    stk_x86_lacks_sp(task, copy))
		copy->sp = stk_x86_syscall_sp(task);
	return copy->sp ? copy : NULL;
}

#else

/* A system call leaves room for all registers, and its first frame follows. */
struct pt_regs *stk_x86_user_regs(struct pt_regs *copy,
				  struct task_struct *task)
{
	const unsigned long *below = (unsigned long *)task_pt_regs(task);

	*copy = *task_pt_regs(task);
	if (stk_x86_in_syscall(copy))
		stk_x86_keep_only_bp(copy, READ_ONCE_NOCHECK(below[-2]));
	else if (stk_x86_in_irq(copy))
		stk_x86_keep_only_bp(copy, copy->bp);
	return copy;
}

#endif /* HAVE_X86_USERSP */

#endif /* HAVE_X86_SWITCH_FRAME */
