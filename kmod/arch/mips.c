// SPDX-License-Identifier: GPL-2.0
/* 32-bit MIPS: the registers and the memory of the kernel, and what its entry code saves. */

#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/vmalloc.h>

#include "arch/arguments.h"
#include "arch/link.h"

#define STK_CAUSE_BREAKPOINT 9

void stk_link_place_of_regs(struct stk_place *at, const struct pt_regs *regs)
{
	*at = (struct stk_place){ regs->cp0_epc, regs->regs[29], regs->regs[30],
				  regs->regs[31] };
}

void stk_link_place_of_task(struct stk_place *at, struct task_struct *task)
{
	*at = (struct stk_place){ READ_ONCE(task->thread.reg31),
				  READ_ONCE(task->thread.reg29),
				  READ_ONCE(task->thread.reg30) };
}

STK_LINK_PLACE_OF_CALLER(
	".set push\n.set reorder\nsw $31, 0($4)\nsw $29, 4($4)\nsw $30, 8($4)\njr $31\n.set pop");

/* The trampoline is a breakpoint. */
unsigned long stk_link_returned_sp(const struct pt_regs *regs)
{
	return regs->regs[29];
}

/* stk's own notes of calls go by sp. */
unsigned long stk_link_call_key(const struct stk_place *at)
{
	return IS_ENABLED(HAVE_KRETPROBE_LOCKS) ? at->sp : 0;
}

/* An exception in the kernel saves the registers right below the stack pointer. */
static bool stk_mips_are_regs(struct stk_walker *walker,
			      const struct pt_regs *regs)
{
	unsigned long sp, last;

	if (regs == task_pt_regs(walker->hijacks.task))
		return true;
	if (!stk_link_load(walker, (unsigned long)&regs->regs[29], &sp) ||
	    sp != (unsigned long)(regs + 1) ||
	    !stk_link_load(walker, sp - sizeof(long), &last) || regs->regs[0] ||
	    !(regs->cp0_status & ST0_CU0))
		return false;
	/* Interrupts are on in a kprobe's trap, while the list of traced returns is changed. */
	return (regs->cp0_cause & CAUSEF_EXCCODE) >> CAUSEB_EXCCODE !=
		       STK_CAUSE_BREAKPOINT ||
	       !stk_hijack_is_kretprobe(regs->regs[31]);
}

/* The interrupt stack begins with a pointer to them. */
const struct pt_regs *stk_link_exception(struct stk_walker *walker)
{
	unsigned long regs = walker->at.sp;

	if (stk_mips_are_regs(walker, (void *)regs))
		return (void *)regs;
#ifdef IRQ_STACK_START
	if (regs % THREAD_SIZE == IRQ_STACK_START &&
	    stk_link_load(walker, regs, &regs) &&
	    stk_mips_are_regs(walker, (void *)regs))
		return (void *)regs;
#endif
	return NULL;
}

bool stk_arch_register(const struct pt_regs *regs, unsigned int n,
		       unsigned long *value)
{
	if (n >= ARRAY_SIZE(regs->regs))
		return false;
	*value = regs->regs[n];
	return true;
}

int stk_arch_argument_index(unsigned int n)
{
	int number = stk_argument_register(STK_ABI_MIPS, n);

	return number < 0 ?
		       -1 :
		       offsetof(struct pt_regs, regs) / sizeof(long) + number;
}

bool stk_arch_stack_argument(const struct stk_origin *origin, unsigned int n,
			     unsigned long *value)
{
	return !copy_from_kernel_nofault(
		value,
		(void *)origin->regs->regs[29] +
			stk_argument_offset(STK_ABI_MIPS, n),
		sizeof(*value));
}

/* Devices lie in the unmapped segments beyond the memory, and among vmalloc's pages. */
bool stk_arch_is_memory(unsigned long address)
{
	struct page *page;

	if (!is_vmalloc_addr((void *)address))
		return address < (unsigned long)high_memory &&
		       virt_addr_valid((void *)address);
	page = vmalloc_to_page((void *)address);
	return page && pfn_valid(page_to_pfn(page));
}
