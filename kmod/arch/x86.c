// SPDX-License-Identifier: GPL-2.0
/* x86-64: stacks from the kernel's own unwinder, ORC or frame pointers. */

#include <linux/sched/task_stack.h>
#include <linux/spinlock.h>
#include <linux/uaccess.h>
#include <asm/unwind.h>

#include "arch/arch.h"

#define STK_ENDBR64 0xfa1e0ff3
/* What the kernel overwrites it with, in a function that is not to be called. */
#define STK_ENDBR64_SEALED 0x001f0f66

/* The first frame of a kernel thread lies at most this far below its pt_regs. */
#define STK_FIRST_FRAME_SLACK 64

/*
 * Given a function's start, ftrace also accepts a site anywhere inside it, such
 * as that of an overridden weak function, which has no name and never runs.
 */
unsigned long stk_arch_ftrace_site(unsigned long function)
{
	u32 insn;

	if (copy_from_kernel_nofault(&insn, (void *)function, sizeof(insn)))
		return 0;
	if (insn == STK_ENDBR64 || insn == STK_ENDBR64_SEALED) {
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

/* @slot is that of the last frame added, in case the unwinder has no more. */
static void stk_x86_walk(struct stk_frames *frames, struct unwind_state *state,
			 struct task_struct *task, unsigned long slot)
{
	for (; !unwind_done(state); unwind_next_frame(state)) {
		struct pt_regs *regs = unwind_get_entry_regs(state, NULL);
		unsigned long address;

		if (regs && user_mode(regs))
			return;
		if (!regs || IS_ENABLED(CONFIG_UNWINDER_ORC)) {
			slot = stk_x86_slot(state);
			if (!state->ip)
				state->ip = stk_hijacked_return(task, slot);
		}
		address = unwind_get_return_address(state);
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
	unsigned long slot = origin->regs->sp;
	struct unwind_state state;
	struct pt_regs regs;

	/* A kprobe leaves ip one past its breakpoint, maybe past a push. */
	regs = *origin->regs;
	regs.cs = __KERNEL_CS;
	regs.ip = origin->address;

	if (origin->kind == STK_AT_RETURN) {
		slot -= sizeof(long);
		regs.ip = origin->caller;
		stk_frames_add(frames, origin->caller, false);
	} else if (origin->kind != STK_AT_INSTRUCTION &&
		   !IS_ENABLED(CONFIG_UNWINDER_ORC)) {
		/* There is no frame yet, so bp leads past the direct caller. */
		stk_frames_add(frames,
			       stk_hijacked_return(current, slot) ?:
				       *(unsigned long *)slot,
			       false);
	}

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
	stand_in.__state = TASK_UNINTERRUPTIBLE;
	stand_in.thread.sp = READ_ONCE(task->thread.sp);
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	stand_in.ret_stack = READ_ONCE(task->ret_stack);
	stand_in.curr_ret_stack = READ_ONCE(task->curr_ret_stack);
#endif
	unwind_start(&state, &stand_in, NULL, NULL);
	stk_x86_walk(frames, &state, task, 0);
	raw_spin_unlock(&stand_in_lock);
}

/* get_irq_regs() is not set in every handler that runs a cross call. */
void stk_arch_unwind_interrupted(struct stk_frames *frames,
				 struct task_struct *task)
{
	struct unwind_state state;
	struct pt_regs *regs;

	unwind_start(&state, task, NULL, NULL);
	while (!(regs = unwind_get_entry_regs(&state, NULL)) &&
	       unwind_next_frame(&state))
		;
	if (regs && user_mode(regs))
		frames->flags |= STK_KSTACK_IN_USER;
	else
		stk_x86_walk(frames, &state, task, 0);
}

void stk_arch_unwind_self(struct stk_frames *frames, struct task_struct *task)
{
	struct unwind_state state;

	unwind_start(&state, task, NULL, NULL);
	stk_x86_walk(frames, &state, task, 0);
}
