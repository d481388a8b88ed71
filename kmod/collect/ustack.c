// SPDX-License-Identifier: GPL-2.0
/*
 * The parts that a user stack is unwound from.
 *
 * Unwinding needs only return addresses and pointers into the stack. Leaving the rest
 * out makes events small, keeps a program's data out of recordings, and makes the
 * turns of a loop equal, so that a table counts them at any rate.
 */

#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "collect/ustack.h"
#include "compat/uprobe.h"
#include "user/peek.h"

/* No code lies below this. */
#define STK_LOWEST_CODE 0x8000UL
/* A stack is taken to end at a landmark that is at most this far up. */
#define STK_MAX_STACK SZ_256M

struct stk_range {
	unsigned long low;
	unsigned long size;
};

struct stk_scan {
	struct stk_ustack *stack;
	void *piece;
	struct stk_word *next;
	struct stk_word *end;
	u16 flags;
	/* Pointers into this range are kept. */
	unsigned long low;
	unsigned long size;
};

/*
 * Once an exec is past its point of no return it drops this lock, and the task has the new
 * program's memory. It has the old one's registers until its stack pointer is set.
 */
static bool stk_ustack_between_programs(const struct stk_ustack *stack)
{
	return unlikely(stack->task->in_execve) &&
	       !mutex_is_locked(&stack->task->signal->cred_guard_mutex) &&
	       stack->regs.sp != stack->mm->start_stack;
}

bool stk_ustack_begin(struct stk_ustack *stack)
{
	struct task_struct *task = stack->task;

	/* A new address space has no code yet. */
	return stack->mm && !(task->flags & PF_KTHREAD) &&
	       READ_ONCE(task->mm) == stack->mm && stack->mm->start_code &&
	       stk_arch_user_regs(&stack->regs, task) && stack->regs.sp &&
	       !stk_ustack_between_programs(stack);
}

static bool stk_ustack_is_narrow(const struct stk_ustack *stack)
{
	return stk_word_size(stack->regs.abi) == sizeof(u32);
}

/* A thread's stack lies right below its control block. Returns 0 if not known. */
static unsigned long stk_ustack_top(const struct stk_ustack *stack)
{
	unsigned long sp = stack->regs.sp;
	unsigned long distance = min(stack->mm->start_stack + sizeof(long) - sp,
				     stack->regs.thread_pointer - sp);

	return distance < STK_MAX_STACK ? sp + distance : 0;
}

/* Without a bitmap anything may be code, and so the bitmap is never asked. */
static __always_inline struct stk_range stk_scan_kept(
	const struct stk_scan *scan)
{
	if (!scan->stack->exec_bitmap)
		return (struct stk_range){ STK_LOWEST_CODE, ULONG_MAX };
	return (struct stk_range){ scan->low, scan->size };
}

static __always_inline bool stk_scan_keeps(
	const struct stk_exec_bitmap *exec_bitmap, struct stk_range kept,
	unsigned long value)
{
	/* Only user space has the top byte clear, on 64 bits. */
	if (likely(value - STK_LOWEST_CODE >
		   (BITS_PER_LONG == 64 ? ULONG_MAX >> 8 :
					  ULONG_MAX - STK_LOWEST_CODE)))
		return false;
	return value - kept.low < kept.size ||
	       stk_exec_bitmap_passes(exec_bitmap, value);
}

static bool stk_scan_add(struct stk_scan *scan, unsigned long address,
			 unsigned long value)
{
	if (unlikely(scan->next == scan->end))
		return false;
	*scan->next++ = (struct stk_word){ address, value };
	return true;
}

/* Most of a sample's cost is here. So all that it works on fits in registers. */
static __always_inline bool stk_scan_words(struct stk_scan *scan,
					   unsigned long address, size_t bytes,
					   size_t width)
{
	const unsigned long mask = STK_ARCH_SIGNS_POINTERS ?
					   scan->stack->regs.address_mask :
					   ULONG_MAX;
	const struct stk_exec_bitmap *exec_bitmap = scan->stack->exec_bitmap;
	const struct stk_range kept = stk_scan_kept(scan);
	const unsigned long shift = address - (unsigned long)scan->piece;
	const void *word = scan->piece, *end = word + bytes;
	struct stk_word *next = scan->next, *full = scan->end;

	STK_UNROLL(4)
	for (; word < end; word += width) {
		unsigned long value = width == sizeof(u32) ?
					      *(u32 *)word :
					      *(unsigned long *)word & mask;

		if (likely(!stk_scan_keeps(exec_bitmap, kept, value)))
			continue;
		if (unlikely(next == full))
			break;
		*next++ = (struct stk_word){ (unsigned long)word + shift,
					     value };
	}
	scan->next = next;
	return word >= end;
}

static noinline bool stk_scan_piece(struct stk_scan *scan,
				    unsigned long address, size_t size)
{
	if (BITS_PER_LONG == 32 || stk_ustack_is_narrow(scan->stack))
		return stk_scan_words(scan, address, size, sizeof(u32));
	return stk_scan_words(scan, address, size, sizeof(long));
}

static int stk_scan_read(struct stk_scan *scan, unsigned long address,
			 size_t size)
{
	if (scan->stack->remote)
		return stk_peek_page(scan->stack->mm, scan->piece, address,
				     size);
	return stk_arch_user_read(scan->piece, (const void __user *)address,
				  size) ?
		       0 :
		       -EFAULT;
}

/* A frame can have pages that were never touched. With @ends_at_hole, it can't. */
static void stk_scan_range(struct stk_scan *scan, unsigned long address,
			   unsigned long end, bool ends_at_hole)
{
	struct stk_word *hole = NULL;
	bool room = true;

	while (address < end && room) {
		size_t size =
			min(end - address,
			    STK_USTACK_PIECE - address % STK_USTACK_PIECE);
		int err = stk_scan_read(scan, address, size);

		if (err == -EBUSY) {
			scan->stack->flags |= STK_UREGS_LOCKED;
			return;
		}
		if (!err) {
			hole = NULL;
			room = stk_scan_piece(scan, address, size);
		} else if (hole) {
			hole->value += size;
		} else {
			hole = scan->next;
			room = stk_scan_add(scan, address | 1, address + size);
		}
		address += size;
		if (err && ends_at_hole && address > scan->stack->regs.sp)
			return;
	}
	if (!room)
		scan->flags |= STK_UWORDS_CUT;
}

/*
 * A signal's frame on the alternate stack holds the way back to the usual one. That
 * is wanted from the lowest word to which anything here points.
 */
static void stk_scan_signal_stack(struct stk_scan *scan, unsigned long start,
				  unsigned long end)
{
	const struct stk_ustack *stack = scan->stack;
	unsigned long top = thread_group_leader(stack->task) ?
				    stack->mm->start_stack + sizeof(long) :
				    stack->regs.thread_pointer;
	const struct stk_word *word = scan->next;
	unsigned long lowest = top;

	/* One range can't name both stacks, and a handler's own is short. */
	scan->low = 0;
	scan->size = ULONG_MAX;
	stk_scan_range(scan, start, end, false);
	for (; word < scan->next; word++) {
		if (!(word->address & 1) && top - word->value < stack->size &&
		    word->value - start >= end - start)
			lowest = min_t(unsigned long, lowest, word->value);
	}

	scan->low = round_down(lowest - stack->regs.red_zone, sizeof(long));
	scan->size = top - scan->low;
	if (lowest != top)
		stk_scan_range(scan, scan->low, round_down(top, sizeof(long)),
			       false);
}

static void stk_scan_stack(struct stk_scan *scan)
{
	const struct stk_ustack *stack = scan->stack;
	size_t width = stk_ustack_is_narrow(stack) ? sizeof(u32) : sizeof(long);
	unsigned long start = round_down(stack->regs.sp - stack->regs.red_zone,
					 width);
	unsigned long alternate = stack->task->sas_ss_sp, top;
	bool in_handler = stack->regs.sp - alternate < stack->task->sas_ss_size;

	top = in_handler ? alternate + stack->task->sas_ss_size :
			   stk_ustack_top(stack);
	/* What follows the stack of a coroutine is of no use. */
	scan->low = start;
	scan->size = round_down(top ? top - start : stack->size / 4, width);
	if (scan->size > stack->size || !top)
		scan->flags |= STK_UWORDS_CUT;
	scan->size = min_t(unsigned long, scan->size,
			   round_down(stack->size, width));

	if (in_handler)
		stk_scan_signal_stack(scan, start, start + scan->size);
	else
		stk_scan_range(scan, start, start + scan->size, !top);
}

static void *stk_ustack_put_regs(const struct stk_scan *scan,
				 struct stk_uregs *part)
{
	const struct stk_ustack *stack = scan->stack;
	const struct stk_user_regs *regs = &stack->regs;
	u64 *value = part->values, present = 0;
	const struct stk_range kept = stk_scan_kept(scan);
	u16 flags = stack->flags;
	unsigned int i;

	if (!stack->remote && !get_mm_counter(stack->mm, MM_SWAPENTS))
		flags |= STK_UREGS_NO_SWAP;
	for (i = 0; i < regs->count; i++) {
		unsigned long word = regs->values[i] & regs->address_mask;

		if (word - regs->sp < stack->size ||
		    stk_scan_keeps(stack->exec_bitmap, kept, word)) {
			present |= BIT_ULL(i);
			*value++ = word;
		}
	}
	part->header = (struct stk_header){ STK_PART_UREGS, flags,
					    (void *)value - (void *)part };
	part->space = stack->space->id;
	part->pc = regs->pc;
	part->sp = regs->sp;
	part->thread_pointer = regs->thread_pointer;
	part->returned_from = stack->returned_from;
	part->stamp = atomic_read(&stack->space->clock->stamp);
	part->abi = regs->abi;
	part->present = present;
	return value;
}

static void *stk_ustack_put_returns(const struct stk_ustack *stack,
				    struct stk_words *part)
{
	struct stk_word *word = part->words;
	void *at = NULL;

	while (word < part->words + STK_MAX_URETURNS &&
	       stk_uprobe_next_return(stack->task, &at, word))
		word++->value &= stack->regs.address_mask;
	if (word == part->words)
		return part;
	part->header = (struct stk_header){ STK_PART_URETURNS, 0,
					    (void *)word - (void *)part };
	return word;
}

static void *stk_ustack_put_once(struct stk_ustack *stack, void *room)
{
	struct stk_words *part = room;
	struct stk_scan scan = {
		.stack = stack,
		.piece = room + STK_USTACK_MAX(stack->max_words),
		.next = part->words,
		.end = part->words + stack->max_words,
	};

	if (!(stack->flags & STK_UREGS_LOCKED))
		stk_scan_stack(&scan);
	part->header = (struct stk_header){ STK_PART_UWORDS, scan.flags,
					    (void *)scan.next - room };
	return stk_ustack_put_returns(
		stack, stk_ustack_put_regs(&scan, (void *)scan.next));
}

static void *stk_ustack_put_denied(const struct stk_ustack *stack,
				   struct stk_uregs *part)
{
	*part = (struct stk_uregs){
		.header = { STK_PART_UREGS, STK_UREGS_DENIED, sizeof(*part) },
		.abi = stack->regs.abi,
	};
	return part + 1;
}

/* The bitmap can be given to another space meanwhile. */
void *stk_ustack_put(struct stk_ustack *stack, void *room)
{
	const struct stk_exec_bitmap *bitmap = stack->exec_bitmap;
	/* Acquire: before the test of the owner. */
	unsigned int fills = bitmap ? smp_load_acquire(&bitmap->fills) : 0;

	if (unlikely(stack->flags & STK_UREGS_DENIED))
		return stk_ustack_put_denied(stack, room);
	if (bitmap && stk_exec_bitmap_is_for(bitmap, stack->space)) {
		void *end = stk_ustack_put_once(stack, room);

		/* Pairs with stk_space_look_locked(). */
		smp_rmb();
		if (likely(READ_ONCE(bitmap->fills) == fills &&
			   stk_exec_bitmap_is_for(bitmap, stack->space)))
			return end;
	}
	stack->exec_bitmap = NULL;
	return stk_ustack_put_once(stack, room);
}
