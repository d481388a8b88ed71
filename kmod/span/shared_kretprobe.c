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

#include "arch/arch.h"
#include "compat/kretprobe.h"
#include "source/dummy.h"
#include "source/ftrace.h"
#include "span/shared_kretprobe.h"

#define STK_SHARED_KRETPROBE_TRIAL_VALUE 0x57c

struct stk_shared_kretprobe_trial {
	struct stk_kretprobe *shared;
	unsigned int returns;
	long value;
};

DEFINE_PER_CPU(void *, stk_shared_kretprobe_data);

static DEFINE_MUTEX(stk_shared_kretprobe_trial_lock);
static enum {
	STK_UNTRIED,
	STK_WORKS,
	STK_FAILS
} stk_shared_kretprobe_verdict;

static int stk_shared_kretprobe_enter(struct kretprobe_instance *ri,
				      struct pt_regs *regs)
{
	raw_cpu_write(stk_shared_kretprobe_data, ri->data);
	return 0;
}

bool stk_shared_kretprobe_busy(void)
{
	return stk_kretprobe_busy();
}

void stk_shared_kretprobe_settle(void)
{
	stk_kretprobe_settle();
}

static int stk_shared_kretprobe_register(struct stk_kretprobe **result,
					 unsigned int calls, size_t data_size,
					 stk_return_handler handler)
{
	struct stk_kretprobe *shared = kzalloc(sizeof(*shared), GFP_KERNEL);
	int err;

	if (!shared)
		return -ENOMEM;
	shared->rp.kp.addr = (kprobe_opcode_t *)stk_dummy_anchor;
	shared->rp.kp.flags = KPROBE_FLAG_DISABLED;
	shared->rp.entry_handler = stk_shared_kretprobe_enter;
	shared->rp.handler = handler;
	shared->rp.data_size = data_size;
	shared->rp.maxactive = calls;

	err = stk_kretprobe_lend();
	if (err)
		goto free;
	err = stk_kretprobe_register(shared);
	if (err)
		goto unlend;
	*result = shared;
	return 0;

unlend:
	stk_kretprobe_unlend();
free:
	kfree(shared);
	return err;
}

void stk_shared_kretprobe_destroy(struct stk_kretprobe *shared)
{
	if (!shared)
		return;
	unregister_kretprobe(&shared->rp);
	stk_kretprobe_release(shared);
	stk_kretprobe_unlend();
	kfree(shared);
}

static void stk_shared_kretprobe_trial_call(const struct stk_origin *origin,
					    void *arg)
{
	struct stk_shared_kretprobe_trial *trial = arg;
	bool busy;
	void **data = stk_shared_kretprobe_return(trial->shared,
						  origin->address,
						  origin->fregs, &busy);

	if (data)
		*data = trial;
}

static int stk_shared_kretprobe_trial_return(struct kretprobe_instance *ri,
					     struct pt_regs *regs)
{
	struct stk_shared_kretprobe_trial *trial =
		*(struct stk_shared_kretprobe_trial **)ri->data;

	trial->returns++;
	trial->value = regs_return_value(regs);
	return 0;
}

/* An error is no verdict: memory may be short, or a switch may be off. */
static int stk_shared_kretprobe_try(void)
{
	struct stk_shared_kretprobe_trial trial = {};
	long value;
	int err;

	err = stk_shared_kretprobe_register(&trial.shared, 1, sizeof(void *),
					    stk_shared_kretprobe_trial_return);
	if (err)
		return err;
	err = stk_ftrace_try(stk_shared_kretprobe_trial_call, &trial,
			     STK_SHARED_KRETPROBE_TRIAL_VALUE, &value);
	if (!err && trial.shared->rp.nmissed)
		err = -ECANCELED;
	stk_shared_kretprobe_destroy(trial.shared);
	if (err)
		return err;

	WRITE_ONCE(stk_shared_kretprobe_verdict,
		   trial.returns == 1 && trial.value == value &&
				   value == STK_SHARED_KRETPROBE_TRIAL_VALUE ?
			   STK_WORKS :
			   STK_FAILS);
	return 0;
}

const char *stk_shared_kretprobe_needs(void)
{
	if (!STK_ARCH_CAN_HOOK_RETURN)
		return STK_ARCH_HOOK_RETURN_NEEDS;
	if (READ_ONCE(stk_shared_kretprobe_verdict) == STK_FAILS)
		return "a kretprobe that can be used from an ftrace hook";
	return NULL;
}

int stk_shared_kretprobe_create(struct stk_kretprobe **result,
				unsigned int calls, size_t data_size,
				stk_return_handler handler)
{
	/* Held throughout, or it would be taken down and set up again at once. */
	int err = STK_ARCH_CAN_HOOK_RETURN ? stk_kretprobe_lend() : 0;

	if (err || !STK_ARCH_CAN_HOOK_RETURN)
		return err;

	mutex_lock(&stk_shared_kretprobe_trial_lock);
	if (stk_shared_kretprobe_verdict == STK_UNTRIED)
		err = stk_shared_kretprobe_try();
	mutex_unlock(&stk_shared_kretprobe_trial_lock);

	if (!err && !stk_shared_kretprobe_needs())
		err = stk_shared_kretprobe_register(result, calls, data_size,
						    handler);
	stk_kretprobe_unlend();
	return err;
}
