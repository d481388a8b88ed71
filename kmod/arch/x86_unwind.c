// SPDX-License-Identifier: GPL-2.0
/* x86 since Linux 4.9: stacks from the kernel's own unwinder, ORC or frame pointers. */

#ifdef HAVE_X86_SWITCH_FRAME

#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/spinlock.h>
#include <asm/switch_to.h>
#include <asm/unwind.h>

#include "arch/arch.h"
#include "arch/x86_entry.h"
#include "arch/x86_frameless.h"
#include "arch/x86_rules.h"
#include "base/task_state.h"
#include "compat/hijack.h"

#ifndef HAVE_X86_UNWIND_REGS
#define unwind_get_entry_regs(state, partial) NULL
#endif

/*
 * Before Linux 4.10 the unwinder passes over an interrupt, and the function that
 * it came in. But the interrupt stack ends in a pointer to the registers, unless a
 * task moved there to run softirqs. Returns them, while @state is on that stack.
 */
static struct pt_regs *stk_x86_unseen_regs(const struct unwind_state *state)
{
	struct pt_regs *regs = (struct pt_regs *)state->stack_info.next_sp;

	if (IS_ENABLED(HAVE_X86_UNWIND_REGS) ||
	    state->stack_info.type != STACK_TYPE_IRQ)
		return NULL;
	if (regs == task_pt_regs(current))
		return regs;
	return regs < task_pt_regs(current) &&
			       (void *)regs > task_stack_page(current) &&
			       stk_x86_are_kernel_regs(regs) ?
		       regs :
		       NULL;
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
 * The same for a fault or a nested interrupt, which stays on its stack. The registers then
 * follow the handler's return address, in an interrupt after a pointer to them.
 */
static struct pt_regs *stk_x86_unseen_nested_regs(
	const struct unwind_state *state)
{
	unsigned long *slot = (unsigned long *)stk_x86_slot(state);
	struct pt_regs *regs = (struct pt_regs *)(slot + 1);

	if (IS_ENABLED(HAVE_X86_UNWIND_REGS) ||
	    (unsigned long *)(regs + 1) >= state->stack_info.end)
		return NULL;
	if (READ_ONCE_NOCHECK(slot[1]) == (unsigned long)(slot + 2))
		regs = (struct pt_regs *)(slot + 2);
	return stk_x86_are_kernel_regs(regs) && regs->bp == slot[-1] ? regs :
								       NULL;
}

static void stk_x86_add_unseen(struct stk_frames *frames,
			       const struct pt_regs *regs)
{
	if (!regs)
		return;
	stk_frames_add(frames, regs->ip, true);
	stk_x86_add_frameless(frames, regs);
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

/*
 * The unwinder is given this in place of a task that is not the current one. For
 * the real task it would look up hijacked returns, and warn if that is runnable.
 */
static struct task_struct stk_x86_stand_in;
static DEFINE_RAW_SPINLOCK(stk_x86_stand_in_lock);

/* The kernel does not export it. Noted when the unwinder is first seen there. */
static DEFINE_PER_CPU(unsigned long, stk_x86_irq_stack_end);

/* These two set @cursor->end, if the slot is on a stack whose bounds we know. */
static __always_inline bool stk_x86_locate_in(struct stk_cursor *cursor,
					      struct task_struct *task)
{
	unsigned long low = (unsigned long)task_stack_page(task) +
			    STK_RULE_MAX_BP_DEPTH;

	cursor->end = (unsigned long)task_pt_regs(task);
	return cursor->slot - low < cursor->end - low;
}

static __always_inline bool stk_x86_locate(struct stk_cursor *cursor)
{
	if (stk_x86_locate_in(cursor, current))
		return true;
	cursor->end = raw_cpu_read(stk_x86_irq_stack_end);
	return cursor->end - cursor->slot - 1 <
	       IRQ_STACK_SIZE - STK_RULE_MAX_BP_DEPTH;
}

#ifdef CONFIG_UNWINDER_ORC
/* Whether the rules can take over at the return address that @state has read. */
static bool stk_x86_hand_over(const struct unwind_state *state,
			      struct stk_cursor *cursor)
{
	u64 rule;

	if (state->stack_info.type == STACK_TYPE_IRQ)
		raw_cpu_write(stk_x86_irq_stack_end,
			      (unsigned long)state->stack_info.end);
	cursor->slot = stk_x86_slot(state);
	cursor->bp = state->bp;
	return !state->signal && stk_x86_locate(cursor) &&
	       stk_rule_find(READ_ONCE_NOCHECK(*(long *)cursor->slot), &rule);
}
#else
#define stk_x86_hand_over(state, cursor) false
#define stk_rule_learn(address, stand_in) ((void)0)
#endif

/* ORC's data is wrong at the end of that trampoline, and the unwinder then logs a warning. */
static bool stk_x86_cut_in_trampoline(struct stk_frames *frames,
				      struct task_struct *task,
				      unsigned long ip)
{
	if (!IS_ENABLED(CONFIG_UNWINDER_ORC) ||
	    !stk_hijack_in_graph_trampoline(task, ip))
		return false;
	stk_frames_cut(frames);
	return true;
}

/*
 * Follows the kernel's unwinder. @slot is that of the last frame added, in case
 * it has no more. With @cursor, also learns rules, and returns true once they can
 * take over from there.
 */
static bool stk_x86_walk(struct stk_frames *frames, struct unwind_state *state,
			 struct task_struct *task, unsigned long slot,
			 struct stk_cursor *cursor)
{
	struct stk_hijacks hijacks = { task };
	const u64 *first = frames->next;
	struct pt_regs *unseen = NULL;

	for (; !unwind_done(state); unwind_next_frame(state)) {
		struct pt_regs *regs = unwind_get_entry_regs(state, NULL);
		unsigned long address;

		if (state->stack_info.type == STACK_TYPE_TASK)
			stk_x86_add_unseen(frames, unseen);
		unseen = stk_x86_unseen_regs(state);

		if (regs && user_mode(regs))
			return false;
		if (regs) {
			address = unwind_get_return_address(state);
		} else {
			/* The first frame is the one that the rules gave up on. */
			if (cursor && stk_x86_hand_over(state, cursor) &&
			    frames->next != first)
				return true;
			slot = stk_x86_slot(state);
			address = stk_x86_return_address(state, &hijacks, slot);
			if (cursor && address)
				stk_rule_learn(address, &stk_x86_stand_in);
		}
		if (!address)
			break;
		if (!stk_frames_add(frames, address, regs) ||
		    (regs && stk_x86_cut_in_trampoline(frames, task, address)))
			return false;
		if (regs)
			stk_x86_add_frameless(frames, regs);
		else
			stk_x86_add_unseen(frames,
					   stk_x86_unseen_nested_regs(state));
	}
	if (!stk_x86_is_first_frame(task, slot) &&
	    !(unseen && user_mode(unseen)))
		stk_frames_cut(frames);
	return false;
}

/* The unwinder's first step from a function's first instruction reads the slot. */
static noinline bool stk_x86_walk_from_slot(struct stk_frames *frames,
					    struct stk_cursor *cursor)
{
	struct unwind_state state;
	struct pt_regs regs = {
		.ip = (unsigned long)unwind_next_frame,
		.sp = cursor->slot,
		.bp = cursor->bp,
		.cs = __KERNEL_CS,
	};

	unwind_start(&state, current, &regs, NULL);
	return stk_x86_walk(frames, &state, current, cursor->slot, cursor);
}

static noinline bool stk_x86_walk_from_hook(struct stk_frames *frames,
					    const struct stk_origin *origin,
					    struct stk_cursor *cursor)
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
		stk_x86_add_frameless(frames, &regs);
		goto unwind;
	}
	if (!caller) {
		stk_frames_cut(frames);
		return false;
	}
	stk_frames_add(frames, caller, false);
unwind:
	unwind_start(&state, current, &regs, NULL);
	return stk_x86_walk(frames, &state, current, slot, cursor);
}

static __always_inline void stk_x86_walk_by_rules(struct stk_frames *frames,
						  struct stk_cursor *cursor)
{
	while (!stk_rules_walk(frames, cursor, current) &&
	       stk_x86_walk_from_slot(frames, cursor))
		;
}

void stk_arch_unwind_callers(struct stk_frames *frames,
			     const struct stk_origin *origin)
{
	struct stk_cursor cursor = { origin->regs->sp, origin->regs->bp };
	bool at_entry = origin->kind == STK_AT_FTRACE ||
			origin->kind == STK_AT_ENTRY;

	if (!IS_ENABLED(CONFIG_UNWINDER_ORC) || unlikely(frames->plain)) {
		stk_x86_walk_from_hook(frames, origin, NULL);
		return;
	}
	if (unlikely(!at_entry || !stk_x86_locate(&cursor)) &&
	    !stk_x86_walk_from_hook(frames, origin, &cursor))
		return;
	stk_x86_walk_by_rules(frames, &cursor);
}

void stk_arch_unwind_regs(struct stk_frames *frames, struct pt_regs *regs)
{
	const struct stk_origin origin = { STK_AT_INSTRUCTION, regs->ip,
					   .regs = regs };

	stk_frames_add(frames, regs->ip, true);
	if (!stk_x86_cut_in_trampoline(frames, current, regs->ip))
		stk_arch_unwind_callers(frames, &origin);
}

static void stk_x86_walk_stand_in(struct stk_frames *frames,
				  struct task_struct *task)
{
	struct task_struct *stand_in = &stk_x86_stand_in;
	struct unwind_state state;

	raw_spin_lock(&stk_x86_stand_in_lock);
	stand_in->stack = task->stack;
	stand_in->flags = task->flags;
	stand_in->thread.sp = READ_ONCE(task->thread.sp);
	stk_task_state(stand_in) = TASK_UNINTERRUPTIBLE;
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	stand_in->curr_ret_stack = -1;
#endif
	unwind_start(&state, stand_in, NULL, NULL);
	stk_x86_walk(frames, &state, task, 0, NULL);
	raw_spin_unlock(&stk_x86_stand_in_lock);
}

void stk_arch_unwind_switched_out(struct stk_frames *frames,
				  struct task_struct *task)
{
	struct inactive_task_frame *saved = (void *)READ_ONCE(task->thread.sp);
	struct stk_cursor cursor = { (unsigned long)&saved->ret_addr,
				     READ_ONCE_NOCHECK(saved->bp) };
	unsigned long switches = stk_task_switches(task);
	u64 *const first = frames->next, *frame;

	/* A new task starts at the first instruction of a function. */
	if (!switches) {
		stk_frames_add(frames, READ_ONCE_NOCHECK(saved->ret_addr),
			       true);
		return;
	}
	if (IS_ENABLED(CONFIG_UNWINDER_ORC) &&
	    stk_x86_locate_in(&cursor, task) &&
	    stk_rules_walk(frames, &cursor, task))
		return;

	frames->next = first;
	stk_x86_walk_stand_in(frames, task);
	/* Junk could hold an address whose module is just being freed. */
	if (!stk_task_stayed_out(task, switches))
		return;
	for (frame = first; frame < frames->next; frame++) {
		if (*frame == STK_MARK_EXACT)
			frame++;
		else
			stk_rule_learn(*frame, &stk_x86_stand_in);
	}
}

/* get_irq_regs() is not set in the handler of a cross call. */
static struct pt_regs *stk_x86_find_interrupt(struct unwind_state *state)
{
#ifdef HAVE_X86_UNWIND_REGS
	struct stk_hijacks hijacks = { current };

	for (; !unwind_done(state); unwind_next_frame(state)) {
		struct pt_regs *regs = unwind_get_entry_regs(state, NULL);

		if (regs)
			return regs;
		/* Before Linux 5.8, a tree takes over the return of the handler. */
		stk_x86_return_address(state, &hijacks, stk_x86_slot(state));
	}
	return NULL;
#else
	/* In a softirq they are another interrupt's. */
	return in_serving_softirq() ? NULL : stk_x86_unseen_regs(state);
#endif
}

void stk_arch_unwind_interrupted(struct stk_frames *frames)
{
	struct unwind_state state;

	unwind_start(&state, current, NULL, NULL);
	stk_arch_unwind_maybe_user(frames, stk_x86_find_interrupt(&state));
}

static noinline void stk_x86_walk_from_here(struct stk_frames *frames)
{
	struct unwind_state state;

	unwind_start(&state, current, NULL, NULL);
	stk_x86_walk(frames, &state, current, 0, NULL);
}

/* KASAN could realign this frame, and the slot would then be a copy. */
noinline __no_sanitize_address void stk_arch_unwind_self(
	struct stk_frames *frames)
{
	unsigned long *frame = __builtin_frame_address(0);
	struct stk_cursor cursor = { (unsigned long)(frame + 1), *frame };

	if (!IS_ENABLED(CONFIG_UNWINDER_ORC) || unlikely(frames->plain))
		stk_x86_walk_from_here(frames);
	else if (likely(stk_x86_locate(&cursor)) ||
		 stk_x86_walk_from_slot(frames, &cursor))
		stk_x86_walk_by_rules(frames, &cursor);
}

#endif /* HAVE_X86_SWITCH_FRAME */
