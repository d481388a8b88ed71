// SPDX-License-Identifier: GPL-2.0
/* x86-64: stacks from the kernel's own unwinder, ORC or frame pointers. */

#include <linux/sched/task_stack.h>
#include <linux/spinlock.h>
#include <linux/uaccess.h>
#include <asm/unwind.h>

#include "arch/arch.h"
#include "compat/hijack.h"

#define STK_ENDBR64 0xfa1e0ff3
/* What the kernel overwrites it with, in a function that is not to be called. */
#define STK_ENDBR64_SEALED 0x001f0f66
#define STK_ENDBR64_SEALED_UDB 0xd6401f0f

#ifndef HAVE_X86_UNWIND_REGS
#define unwind_get_entry_regs(state, partial) NULL
#endif

/* The first frame of a kernel thread lies at most this far below its pt_regs. */
#define STK_FIRST_FRAME_SLACK 64

/*
 * Given a function's start, ftrace also accepts a site anywhere inside it, such
 * as that of an overridden weak function, which has no name and never runs.
 */
unsigned long stk_arch_ftrace_site(unsigned long function, unsigned long size)
{
	u32 insn;

	if (copy_from_kernel_nofault(&insn, (void *)function, sizeof(insn)))
		return 0;
	if (insn == STK_ENDBR64 || insn == STK_ENDBR64_SEALED ||
	    insn == STK_ENDBR64_SEALED_UDB) {
		function += sizeof(insn);
		if (copy_from_kernel_nofault(&insn, (void *)function,
					     sizeof(insn)))
			return 0;
	}

	switch (insn & 0xff) {
	case 0x0f: /* the two kinds of no-op */
	case 0x66:
	case 0xe8: /* call */
	case 0xe9: /* jmp, to a BPF trampoline */
	case 0xcc: /* being patched */
		return function;
	}
	return 0;
}

/* Where the return address that the unwinder has just read is stored. */
static unsigned long stk_x86_slot(const struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	return state->sp - sizeof(long);
#else
	return (unsigned long)(state->bp + 1);
#endif
}

/*
 * unwind_error() can't tell whether a stack is whole. It is set after a guess
 * that worked, and clear in a trampoline that merely claims to be the end.
 */
static bool stk_x86_is_first_frame(struct task_struct *task, unsigned long slot)
{
	return (unsigned long)task_pt_regs(task) - slot <=
	       STK_FIRST_FRAME_SLACK;
}

/*
 * The kernel leaves a trampoline in place if it is beneath another, if the task
 * is a stand-in, or before Linux 5.16 if it is a kretprobe's.
 */
static unsigned long stk_x86_return_address(struct unwind_state *state,
					    struct stk_hijacks *hijacks,
					    unsigned long slot)
{
	unsigned long raw = READ_ONCE_NOCHECK(*(unsigned long *)slot);

#ifdef HAVE_X86_UNWIND_REGS
	state->ip = stk_hijack_undo(hijacks, state->ip ?: raw, slot);
	return unwind_get_return_address(state);
#else
	return stk_hijack_undo(hijacks,
			       unwind_get_return_address(state) ? raw : 0,
			       slot);
#endif
}

/* @slot is that of the last frame added, in case the unwinder has no more. */
static void stk_x86_walk(struct stk_frames *frames, struct unwind_state *state,
			 struct task_struct *task, unsigned long slot)
{
	struct stk_hijacks hijacks = { task };

	for (; !unwind_done(state); unwind_next_frame(state)) {
		struct pt_regs *regs = unwind_get_entry_regs(state, NULL);
		unsigned long address;

		if (regs && user_mode(regs))
			return;
		if (regs) {
			address = unwind_get_return_address(state);
		} else {
			slot = stk_x86_slot(state);
			address = stk_x86_return_address(state, &hijacks, slot);
		}
		if (!address)
			break;
		if (!stk_frames_add(frames, address, regs))
			return;
	}
	if (!stk_x86_is_first_frame(task, slot))
		stk_frames_cut(frames);
}

void stk_arch_unwind_callers(struct stk_frames *frames,
			     const struct stk_origin *origin)
{
	struct stk_hijacks hijacks = { current };
	unsigned long slot = origin->regs->sp, caller;
	struct unwind_state state;
	struct pt_regs regs;

	/* A kprobe leaves ip one past its breakpoint, maybe past a push. */
	regs = *origin->regs;
	regs.cs = __KERNEL_CS;
	regs.ip = origin->address;

	if (origin->kind == STK_AT_RETURN) {
		slot -= sizeof(long);
		caller = stk_hijack_undo(&hijacks, origin->caller, slot);
		regs.ip = caller;
	} else if (origin->kind != STK_AT_INSTRUCTION &&
		   !IS_ENABLED(CONFIG_UNWINDER_ORC)) {
		/* There is no frame yet, so bp leads past the direct caller. */
		caller = stk_hijack_undo(&hijacks, *(unsigned long *)slot,
					 slot);
	} else {
		goto unwind;
	}
	if (!caller) {
		stk_frames_cut(frames);
		return;
	}
	stk_frames_add(frames, caller, false);
unwind:
	unwind_start(&state, current, &regs, NULL);
	stk_x86_walk(frames, &state, current, slot);
}

/*
 * The unwinder is given a stand-in for the task. For the real one it would look
 * up hijacked returns itself, and that warns if the task is runnable.
 */
void stk_arch_unwind_switched_out(struct stk_frames *frames,
				  struct task_struct *task)
{
	static DEFINE_RAW_SPINLOCK(stand_in_lock);
	static struct task_struct stand_in;
	struct unwind_state state;

	raw_spin_lock(&stand_in_lock);
	stand_in.stack = task->stack;
	stand_in.flags = task->flags;
	stk_task_state(&stand_in) = TASK_UNINTERRUPTIBLE;
	stand_in.thread.sp = READ_ONCE(task->thread.sp);
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	stand_in.curr_ret_stack = -1;
#endif
	unwind_start(&state, &stand_in, NULL, NULL);
	stk_x86_walk(frames, &state, task, 0);
	raw_spin_unlock(&stand_in_lock);
}

/*
 * get_irq_regs() is not set in the handler of a cross call. Before Linux 4.10 the
 * unwinder does not tell where an interrupt came either, but then the interrupt
 * stack ends in a pointer to the registers.
 */
static struct pt_regs *stk_x86_find_interrupt(struct unwind_state *state)
{
#ifdef HAVE_X86_UNWIND_REGS
	struct pt_regs *regs;

	while (!(regs = unwind_get_entry_regs(state, NULL)) &&
	       unwind_next_frame(state))
		;
	return regs;
#else
	return state->stack_info.type == STACK_TYPE_IRQ ?
		       (struct pt_regs *)state->stack_info.next_sp :
		       NULL;
#endif
}

void stk_arch_unwind_interrupted(struct stk_frames *frames,
				 struct task_struct *task)
{
	struct unwind_state state;
	struct pt_regs *regs;

	unwind_start(&state, task, NULL, NULL);
	regs = stk_x86_find_interrupt(&state);
	if (!regs) {
		stk_frames_cut(frames);
	} else if (user_mode(regs)) {
		frames->flags |= STK_KSTACK_IN_USER;
	} else {
#ifndef HAVE_X86_UNWIND_REGS
		stk_frames_add(frames, regs->ip, true);
		unwind_start(&state, task, regs, NULL);
#endif
		stk_x86_walk(frames, &state, task, 0);
	}
}

void stk_arch_unwind_self(struct stk_frames *frames, struct task_struct *task)
{
	struct unwind_state state;

	unwind_start(&state, task, NULL, NULL);
	stk_x86_walk(frames, &state, task, 0);
}

unsigned long stk_arch_return_address(struct pt_regs *regs, unsigned long *key)
{
	*key = regs->sp;
	return *(unsigned long *)regs->sp;
}

#if defined(STK_FTRACE) && defined(CONFIG_KRETPROBES)
#include "compat/kretprobe.h"

/* Every hook gets at least the arguments, sp and bp, laid out as a pt_regs. */
bool stk_arch_borrow(struct stk_kretprobe *probe,
		     const struct stk_origin *origin)
{
	return stk_kretprobe_call(probe, origin->regs);
}
#endif
