// SPDX-License-Identifier: GPL-2.0
/* 64-bit RISC-V: the frames, the registers and the memory of the kernel. */

#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/vmalloc.h>

#include "arch/arguments.h"
#include "arch/link.h"
#include "base/kallsyms.h"

#define STK_REGS_ON_STACK ALIGN(sizeof(struct pt_regs), STACK_ALIGN)

void stk_link_place_of_regs(struct stk_place *at, const struct pt_regs *regs)
{
	*at = (struct stk_place){ regs->epc, regs->sp, regs->s0, regs->ra };
}

void stk_link_place_of_task(struct stk_place *at, struct task_struct *task)
{
	*at = (struct stk_place){ READ_ONCE(task->thread.ra),
				  READ_ONCE(task->thread.sp),
				  READ_ONCE(task->thread.s[0]) };
}

STK_LINK_PLACE_OF_CALLER("sd ra, 0(a0)\nsd sp, 8(a0)\nsd s0, 16(a0)\nret");

/* The trampoline saves all registers but sp. */
unsigned long stk_link_returned_sp(const struct pt_regs *regs)
{
	return (unsigned long)regs + STK_REGS_ON_STACK;
}

unsigned long stk_link_call_key(const struct stk_place *at)
{
	return at->fp;
}

/* A function's frame can have the size of the registers, and hold those of an earlier trap. */
static noinline bool stk_riscv_in_entry_code(unsigned long pc)
{
	struct stk_name name = {};

	return stk_symbol_lookup(&name, pc) &&
	       (!strcmp(name.function, "handle_exception") ||
		!strcmp(name.function, "ret_from_exception") ||
		!strcmp(name.function, "_save_context") ||
		!strcmp(name.function, "resume_kernel") ||
		!strcmp(name.function, "restore_all"));
}

const struct pt_regs *stk_link_exception(struct stk_walker *walker)
{
	const struct pt_regs *regs = (void *)walker->at.sp;
	unsigned long sp, last;

	if (regs == task_pt_regs(walker->hijacks.task))
		return regs;
	return stk_link_load(walker, (unsigned long)&regs->sp, &sp) &&
			       sp == walker->at.sp + STK_REGS_ON_STACK &&
			       stk_link_load(walker, sp - sizeof(long),
					     &last) &&
			       stk_riscv_in_entry_code(walker->at.pc) ?
		       regs :
		       NULL;
}

/* fp points at the end of the frame, where ra and the caller's fp are. The entry code has none. */
bool stk_link_leave(struct stk_walker *walker)
{
	struct stk_place at = { .sp = walker->at.fp };

	if (stk_link_exception(walker) ||
	    !stk_link_load(walker, at.sp - sizeof(long), &at.pc) ||
	    !stk_link_load(walker, at.sp - 2 * sizeof(long), &at.fp))
		return false;
	walker->at = at;
	return true;
}

/* A pt_regs has the registers in the order of their numbers, and the pc in place of zero. */
bool stk_arch_register(const struct pt_regs *regs, unsigned int n,
		       unsigned long *value)
{
	if (n > 31)
		return false;
	*value = n ? ((const unsigned long *)regs)[n] : 0;
	return true;
}

int stk_arch_argument_index(unsigned int n)
{
	return stk_argument_register(STK_ABI_RISCV64, n);
}

bool stk_arch_stack_argument(const struct stk_origin *origin, unsigned int n,
			     unsigned long *value)
{
	return !copy_from_kernel_nofault(
		value,
		(void *)origin->regs->sp +
			stk_argument_offset(STK_ABI_RISCV64, n),
		sizeof(*value));
}

/* Devices lie among vmalloc's pages, and below the array of pages that precedes those. */
bool stk_arch_is_memory(unsigned long address)
{
	struct page *page;

	if (!is_vmalloc_addr((void *)address))
		return address >= VMEMMAP_START;
	page = vmalloc_to_page((void *)address);
	return page && pfn_valid(page_to_pfn(page));
}
