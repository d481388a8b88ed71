// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what the open captures know when the kernel crashes, since their readers may never run
 * again. The notifiers of a panic come after kdump has had its turn, and before pstore's.
 */

#include <linux/kdebug.h>
#include <linux/notifier.h>
#include <linux/rculist.h>

#include "arch/arch.h"
#include "base/tracepoint.h"
#include "compat/panic.h"
#include "crash/crash.h"
#include "span/span.h"

#define STK_CRASH_CAPTURES 4
#define STK_CRASH_FRAMES 40

/* With interrupts off, which lockdep does not take for a reader of RCU. */
#define stk_crash_for_each(capture) \
	list_for_each_entry(capture, &stk_crash_captures, crash_node)

static DEFINE_MUTEX(stk_crash_lock); /* for changes to the list */
static LIST_HEAD(stk_crash_captures);
static int stk_crash_printer = -1; /* a CPU */
static bool stk_crash_told_of_oops;
static struct stk_tracepoint stk_crash_warnings;

/* The kernel's own backtrace has a trampoline for each caller whose callee is being timed. */
static void stk_crash_print_callers(struct pt_regs *regs)
{
	static u64 stack[STK_CRASH_FRAMES];
	struct stk_frames frames = { stack, stack + ARRAY_SIZE(stack) };
	const u64 *frame;

	if (regs)
		stk_arch_unwind_maybe_user(&frames, regs);
	else
		stk_arch_unwind_self(&frames);
	stk_crash_print("the stack, with its real callers:");
	for (frame = stack; frame < frames.next; frame++) {
		void *address = (void *)(unsigned long)*frame;

		if (*frame >= STK_MARK_MIN ||
		    within_module_core(*frame, THIS_MODULE))
			continue;
		if (frame > stack && frame[-1] == STK_MARK_EXACT)
			stk_crash_print("  %pS", address);
		else
			stk_crash_print("  %pB", address);
	}
	if (frames.flags & STK_KSTACK_CUT)
		stk_crash_print("  [stack cut]");
}

static void stk_crash_print_captures(void)
{
	const struct stk_capture *capture;
	unsigned int count = 0;

	stk_crash_for_each(capture) {
		if (++count > STK_CRASH_CAPTURES) {
			stk_crash_print("more captures are open");
			break;
		}
		stk_crash_print("capture %u, of pid %d:", count,
				capture->owner);
		if (STK_HAS_PART(TREES) && stk_span_ops(capture)->print_open)
			stk_span_ops(capture)->print_open(capture->span);
		stk_crash_print_events(capture);
	}
}

/* With interrupts off. The guard keeps the hooks from seeing this, and the captures from being freed. */
static void stk_crash_print_all(struct pt_regs *regs, bool with_captures)
{
	const struct stk_capture *capture;
	struct stk_guard guard;
	bool is_guarded = stk_guard_enter(&guard), has_returns = false;

	stk_crash_for_each(capture)
		has_returns |= capture->probe_memory ||
			       stk_span_ops(capture)->print_open;
	/* A crash inside a handler may have come from the unwinder. */
	if (STK_HAS_PART(HOOKS) && has_returns && is_guarded &&
	    stk_guard_watched())
		stk_crash_print_callers(regs);
	if (with_captures)
		stk_crash_print_captures();
	if (is_guarded)
		stk_guard_exit(&guard);
}

/*
 * One CPU prints at a time, and none after a fault of its own in here. A panic has stopped the
 * others, so it takes over. Returns whether this one printed.
 */
static bool stk_crash_report(struct pt_regs *regs, bool with_captures,
			     bool is_panic)
{
	unsigned long flags;
	bool prints;
	int cpu;

	local_irq_save(flags);
	cpu = raw_smp_processor_id();
	prints = is_panic ? xchg(&stk_crash_printer, cpu) != cpu :
			    cmpxchg(&stk_crash_printer, -1, cpu) == -1;
	if (prints) {
		stk_crash_print_all(regs, with_captures);
		/* The next printer uses the same buffers. */
		smp_store_release(&stk_crash_printer, -1);
	}
	local_irq_restore(flags);
	return prints;
}

/* kdump may come next. A slow console would hold it up, while other CPUs write over the rings. */
static int stk_crash_die(struct notifier_block *block, unsigned long kind,
			 void *data)
{
	bool is_whole;

	if (kind != DIE_OOPS)
		return NOTIFY_DONE;
	is_whole = !kexec_crash_loaded();
	stk_crash_told_of_oops =
		stk_crash_report(((struct die_args *)data)->regs, is_whole,
				 false) &&
		is_whole;
	return NOTIFY_DONE;
}

static int stk_crash_panic(struct notifier_block *block, unsigned long unused,
			   void *text)
{
	if (!stk_crash_told_of_oops || !strstr(text, "Fatal exception"))
		stk_crash_report(NULL, true, true);
	return NOTIFY_DONE;
}

static void stk_crash_warned(void *data, int detector, unsigned long id)
{
	stk_crash_report(NULL, false, false);
}

static struct notifier_block stk_crash_die_block = { .notifier_call =
							     stk_crash_die };
static struct notifier_block stk_crash_panic_block = {
	.notifier_call = stk_crash_panic
};

void stk_crash_add(struct stk_capture *capture)
{
	capture->owner = task_tgid_nr(current);
	mutex_lock(&stk_crash_lock);
	list_add_tail_rcu(&capture->crash_node, &stk_crash_captures);
	mutex_unlock(&stk_crash_lock);
}

void stk_crash_remove(struct stk_capture *capture)
{
	mutex_lock(&stk_crash_lock);
	if (capture->owner)
		list_del_rcu(&capture->crash_node);
	mutex_unlock(&stk_crash_lock);
}

void __init stk_crash_init(void)
{
	register_die_notifier(&stk_crash_die_block);
	atomic_notifier_chain_register(&panic_notifier_list,
				       &stk_crash_panic_block);
	/* Before Linux 5.18, nothing tells of a warning. */
	stk_tracepoint_attach(&stk_crash_warnings, "error_report_end",
			      stk_crash_warned, NULL);
}

void stk_crash_exit(void)
{
	stk_tracepoint_detach(&stk_crash_warnings);
	atomic_notifier_chain_unregister(&panic_notifier_list,
					 &stk_crash_panic_block);
	unregister_die_notifier(&stk_crash_die_block);
}
