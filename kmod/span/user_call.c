// SPDX-License-Identifier: GPL-2.0
/* Calls in user space that have begun and not ended. */

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "compat/uprobe.h"
#include "span/user_call.h"

#define STK_USER_SWEEP_PERIOD HZ
#define STK_USER_MIN_MEMORY SZ_1M
/* More than an allocator needs of a stack, and less than a coroutine gets. */
#define STK_USER_MAX_FRAMES SZ_8K

#define STK_ARM_LR 14
#define STK_ARM_PC 15
#define STK_ARM64_LR 30

struct stk_user_calls {
	struct stk_capture *capture;
	struct stk_opens opens;
	struct stk_opens *others;
	struct delayed_work sweep;
};

unsigned long stk_user_load(const struct stk_user_regs *regs,
			    unsigned long address)
{
	unsigned long word;
	u32 narrow;

	if (stk_word_size(regs->abi) == sizeof(narrow))
		return get_user(narrow, (u32 __user *)address) ? 0 : narrow;
	return get_user(word, (unsigned long __user *)address) ? 0 : word;
}

unsigned long stk_user_argument(const struct stk_user_regs *regs,
				unsigned int n)
{
	int index = stk_argument_register(regs->abi, n);

	if (index >= 0)
		return stk_user_register(regs, index);
	return stk_user_load(regs,
			     regs->sp + stk_argument_offset(regs->abi, n));
}

/* The return address ends up in the link register, as it was at the entry. */
static void stk_user_pop(struct stk_user_regs *regs, unsigned long popped)
{
	unsigned int i;

	for_each_set_bit(i, &popped, STK_ARM_PC + 1) {
		regs->values[i == STK_ARM_PC ? STK_ARM_LR : i] =
			stk_user_load(regs, regs->sp);
		regs->sp += sizeof(u32);
	}
}

/* Another tool's uretprobe may have put its trampoline, which starts a page, for @caller. */
static unsigned long stk_user_real_caller(const struct stk_user_regs *regs,
					  unsigned long sp,
					  unsigned long caller)
{
	struct stk_word replaced;
	void *at = NULL;

	while (caller && PAGE_ALIGNED(caller) &&
	       stk_uprobe_next_return(current, &at, &replaced)) {
		if (replaced.address == sp)
			return replaced.value & regs->address_mask;
	}
	return caller;
}

bool stk_user_call_read(struct stk_user_call *call, struct stk_user_regs *regs,
			const struct stk_hook *function, u32 popped)
{
	if (!stk_arch_user_regs(regs, current))
		return false;
	if (regs->abi == STK_ABI_ARM) {
		stk_user_pop(regs, popped);
		call->caller = regs->values[STK_ARM_LR];
	} else if (regs->abi == STK_ABI_ARM64) {
		call->caller = regs->values[STK_ARM64_LR] & regs->address_mask;
	} else {
		call->caller = stk_user_load(regs, regs->sp);
	}
	call->caller = stk_user_real_caller(regs, regs->sp, call->caller);
	call->open.key = regs->sp;
	call->function = function;
	return true;
}

bool stk_user_call_is_above(const struct stk_user_call *call, unsigned long sp,
			    const struct stk_user_regs *inner)
{
	size_t word = stk_word_size(inner->abi);
	unsigned long at;

	if (sp == inner->sp || sp - inner->sp > STK_USER_MAX_FRAMES)
		return false;
	/* A link register has been saved somewhere in the frame. */
	for (at = stk_pushes_return(inner->abi) ? sp : sp - word;
	     at - inner->sp <= STK_USER_MAX_FRAMES; at -= word) {
		unsigned long value = stk_user_load(inner, at) &
				      inner->address_mask;

		value = stk_user_real_caller(inner, sp, value);
		if (stk_pushes_return(inner->abi))
			return stk_user_call_returns_to(call, value);
		if (value == call->caller)
			return true;
	}
	return false;
}

bool stk_user_calls_guard(struct stk_capture *capture, struct stk_guard *guard)
{
	if (!stk_guard_enter(guard))
		return false;
	if (stk_capture_admit(capture) &&
	    stk_filter_process(&capture->filter, current))
		return true;
	stk_guard_exit(guard);
	return false;
}

/* Functions that end in tail calls of one another all have the same key. */
static struct stk_user_call *stk_user_calls_find(struct stk_open_bucket *bucket,
						 u64 owner, unsigned long key,
						 const struct stk_hook *function)
{
	struct stk_open *open;

	for (open = bucket->first; open; open = open->next) {
		struct stk_user_call *call =
			container_of(open, struct stk_user_call, open);

		if (open->key == key && open->owner == owner &&
		    (!function || call->function == function))
			return call;
	}
	return NULL;
}

bool stk_user_calls_put(struct stk_user_calls *calls,
			const struct stk_user_call *new)
{
	u64 owner = stk_user_owner(current);
	unsigned long key = new->open.key;
	struct stk_open_bucket *bucket = stk_opens_lock(&calls->opens, owner,
							key);
	struct stk_open *open = (void *)stk_user_calls_find(bucket, owner, key,
							    new->function);

	if (!open)
		open = stk_opens_add(&calls->opens, bucket, owner, key);
	if (open)
		memcpy((void *)open + sizeof(*open),
		       (void *)new + sizeof(*open),
		       calls->opens.size - sizeof(*open));
	else
		stk_capture_lose(calls->capture, STK_LOSS_RETURNS, 1);
	stk_opens_unlock(bucket);
	return open;
}

bool stk_user_calls_take(struct stk_user_calls *calls, unsigned long key,
			 const struct stk_hook *function,
			 struct stk_user_call *copy)
{
	u64 owner = stk_user_owner(current);
	struct stk_open_bucket *bucket = stk_opens_lock(&calls->opens, owner,
							key);
	struct stk_user_call *call = stk_user_calls_find(bucket, owner, key,
							 function);

	if (call) {
		memcpy(copy, call, calls->opens.size);
		stk_opens_remove(&calls->opens, bucket, &call->open);
	}
	stk_opens_unlock(bucket);
	return call;
}

static bool stk_user_is_orphan(struct stk_open *open, void *unused)
{
	struct task_struct *task;
	bool gone;

	rcu_read_lock();
	task = pid_task(find_pid_ns((u32)open->owner, &init_pid_ns),
			PIDTYPE_PID);
	gone = !task || stk_user_owner(task) != open->owner;
	rcu_read_unlock();
	return gone;
}

static bool stk_user_call_drop(struct stk_open *open, void *capture)
{
	stk_capture_lose(capture, STK_LOSS_USER_RETURN,
			 container_of(open, struct stk_user_call, open)->owed);
	return true;
}

static bool stk_user_call_drop_orphan(struct stk_open *open, void *capture)
{
	return stk_user_is_orphan(open, NULL) &&
	       stk_user_call_drop(open, capture);
}

static void stk_user_sweep_all(struct stk_opens *opens,
			       bool (*ends)(struct stk_open *open, void *data),
			       struct stk_capture *capture)
{
	unsigned int index = 0;

	while (stk_opens_sweep(opens, index, ends, capture))
		index++;
}

static bool stk_user_is_crowded(const struct stk_opens *opens)
{
	return opens && READ_ONCE(opens->used) >= opens->capacity / 2;
}

static void stk_user_calls_sweep(struct work_struct *work)
{
	struct stk_user_calls *calls = container_of(work, struct stk_user_calls,
						    sweep.work);

	if (stk_user_is_crowded(&calls->opens))
		stk_user_sweep_all(&calls->opens, stk_user_call_drop_orphan,
				   calls->capture);
	if (stk_user_is_crowded(calls->others))
		stk_user_sweep_all(calls->others, stk_user_is_orphan, NULL);
	queue_delayed_work(system_dfl_wq, &calls->sweep, STK_USER_SWEEP_PERIOD);
}

struct stk_user_calls *stk_user_calls_create(struct stk_capture *capture,
					     size_t size,
					     struct stk_opens *others)
{
	struct stk_user_calls *calls = kzalloc(sizeof(*calls), GFP_KERNEL);

	if (!calls)
		return NULL;
	calls->capture = capture;
	calls->others = others;
	INIT_DELAYED_WORK(&calls->sweep, stk_user_calls_sweep);
	if (stk_opens_init(&calls->opens, size,
			   max_t(u64, stk_sink_memory(&capture->sink) / 4,
				 STK_USER_MIN_MEMORY))) {
		stk_user_calls_destroy(calls);
		return NULL;
	}
	queue_delayed_work(system_dfl_wq, &calls->sweep, STK_USER_SWEEP_PERIOD);
	return calls;
}

void stk_user_calls_flush(struct stk_user_calls *calls)
{
	stk_user_sweep_all(&calls->opens, stk_user_call_drop, calls->capture);
}

void stk_user_calls_destroy(struct stk_user_calls *calls)
{
	if (!calls)
		return;
	cancel_delayed_work_sync(&calls->sweep);
	stk_opens_destroy(&calls->opens);
	kfree(calls);
}
