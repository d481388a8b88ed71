// SPDX-License-Identifier: GPL-2.0
/*
 * Catches the return of any function, from its ftrace hook.
 *
 * A kretprobe for each function takes minutes to arm, and the function graph
 * tracer is not exported. But a kretprobe's pre_handler does not care where it
 * is called from. So one kretprobe is registered and left disabled, and its
 * pre_handler is called with the registers of whichever function is entered. The
 * kernel plants its own trampoline, which unwinders know, and which copes with a
 * task that exits, or returns after this module has gone.
 *
 * That is not a promised interface, so it is tried out before its first use.
 */

#include <linux/mutex.h>
#include <linux/slab.h>

#include "guard.h"
#include "source/dummy.h"
#include "source/ftrace.h"
#include "span/borrow.h"

#define STK_BORROW_TRIAL_VALUE 0x57c

struct stk_borrow {
	struct kretprobe rp;
};

struct stk_borrow_trial {
	struct stk_borrow *borrow;
	struct task_struct *task;
	unsigned int returns;
	long value;
};

/* How the entry handler tells that it ran: the pool can be empty. */
static DEFINE_PER_CPU(void *, stk_borrow_data);

static DEFINE_MUTEX(stk_borrow_trial_lock);
static enum {
	STK_UNTRIED,
	STK_WORKS,
	STK_FAILS
} stk_borrow_verdict;

static int stk_borrow_enter(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	raw_cpu_write(stk_borrow_data, ri->data);
	return 0;
}

void *stk_borrow_return(struct stk_borrow *borrow, struct pt_regs *regs)
{
	raw_cpu_write(stk_borrow_data, NULL);
	borrow->rp.kp.pre_handler(&borrow->rp.kp, regs);
	return raw_cpu_read(stk_borrow_data);
}

static int stk_borrow_register(struct stk_borrow **result, unsigned int calls,
			       size_t data_size, kretprobe_handler_t handler)
{
	struct stk_borrow *borrow = kzalloc(sizeof(*borrow), GFP_KERNEL);
	int err;

	if (!borrow)
		return -ENOMEM;
	borrow->rp.kp.addr = (kprobe_opcode_t *)stk_dummy_anchor;
	borrow->rp.kp.flags = KPROBE_FLAG_DISABLED;
	borrow->rp.entry_handler = stk_borrow_enter;
	borrow->rp.handler = handler;
	borrow->rp.data_size = data_size;
	borrow->rp.maxactive = calls;

	err = register_kretprobe(&borrow->rp);
	if (err)
		kfree(borrow);
	else
		*result = borrow;
	return err;
}

void stk_borrow_destroy(struct stk_borrow *borrow)
{
	if (!borrow)
		return;
	unregister_kretprobe(&borrow->rp);
	kfree(borrow);
}

static void stk_borrow_trial_call(unsigned long ip, unsigned long parent_ip,
				  struct ftrace_ops *ops,
				  struct ftrace_regs *fregs)
{
	struct stk_borrow_trial *trial = ops->private, **data;
	struct stk_guard guard;

	if (current != trial->task || !stk_guard_enter(&guard))
		return;
	data = stk_borrow_return(trial->borrow, stk_ftrace_regs(fregs));
	if (data)
		*data = trial;
	stk_guard_exit(&guard);
}

static int stk_borrow_trial_return(struct kretprobe_instance *ri,
				   struct pt_regs *regs)
{
	struct stk_borrow_trial *trial = *(struct stk_borrow_trial **)ri->data;

	trial->returns++;
	trial->value = regs_return_value(regs);
	return 0;
}

/* An error is no verdict: memory may be short, or ftrace switched off. */
static int stk_borrow_try(void)
{
	struct stk_borrow_trial trial = { .task = current };
	long value;
	int err;

	err = stk_borrow_register(&trial.borrow, 1, sizeof(void *),
				  stk_borrow_trial_return);
	if (err)
		return err;
	err = stk_ftrace_try(stk_borrow_trial_call, &trial,
			     STK_BORROW_TRIAL_VALUE, &value);
	stk_borrow_destroy(trial.borrow);
	if (err)
		return err;

	WRITE_ONCE(stk_borrow_verdict,
		   trial.returns == 1 && trial.value == value &&
				   value == STK_BORROW_TRIAL_VALUE ?
			   STK_WORKS :
			   STK_FAILS);
	return 0;
}

const char *stk_borrow_needs(void)
{
	if (READ_ONCE(stk_borrow_verdict) == STK_FAILS)
		return "a kretprobe that can be used from an ftrace hook";
	return NULL;
}

int stk_borrow_create(struct stk_borrow **result, unsigned int calls,
		      size_t data_size, kretprobe_handler_t handler)
{
	int err = 0;

	mutex_lock(&stk_borrow_trial_lock);
	if (stk_borrow_verdict == STK_UNTRIED)
		err = stk_borrow_try();
	mutex_unlock(&stk_borrow_trial_lock);

	if (err || stk_borrow_needs())
		return err;
	return stk_borrow_register(result, calls, data_size, handler);
}
