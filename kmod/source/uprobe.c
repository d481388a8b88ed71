// SPDX-License-Identifier: GPL-2.0
/*
 * Instructions and returns in user space.
 *
 * A uretprobe replaces the return address, which kills a program that unwinds its stack
 * or switches to another. So a return is probed at the instructions that end the function,
 * which the sender names. After a tail call those are another function's, and count only
 * for a call that was seen at the entry.
 */

#include <linux/fs.h>
#include <linux/namei.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/uprobe.h"
#include "core/delegate.h"
#include "source/uprobe.h"
#include "span/span.h"
#include "span/user_call.h"

struct stk_uprobe {
	struct list_head node;
	struct stk_capture *capture;
	const struct stk_source *source;
	struct stk_hook hook;
	struct path path;
	struct inode *inode;
	struct pid *owner;
	struct stk_uprobe *function; /* whose exit this is; else itself */
	/* These are the function's. */
	/* If an exit needs the entry, and there is no span. */
	struct stk_user_calls *calls;
	bool owns_calls;
	bool has_exit;
	bool starts_with_exit;
	bool is_refused;
	struct task_struct *registrar; /* while a consumer is being registered */
	const struct mm_struct *sender_mm; /* while a worker acts for it */
	/*
	 * An instruction that can't be probed is reported only when a breakpoint is
	 * set during registration. So this sets one, in the owner's own mapping.
	 */
	struct stk_consumer trial;
	struct stk_consumer real;
};

static bool stk_uprobe_is_owner(const struct stk_uprobe *probe)
{
	return task_tgid(current) == probe->owner;
}

static bool stk_hook_is_exit(const struct stk_hook *hook)
{
	return hook->kind >= STK_HOOK_EXIT;
}

static bool stk_hook_awaits_return(const struct stk_hook *hook)
{
	return hook->kind != STK_HOOK_ENTRY && hook->kind != STK_HOOK_FREE &&
	       !stk_hook_is_exit(hook);
}

static noinline void stk_uprobe_enter(const struct stk_uprobe *function)
{
	struct stk_capture *capture = function->capture;
	struct stk_user_call call = {};
	struct stk_user_regs regs;
	struct stk_guard guard;

	if (!stk_user_call_read(&call, &regs, &function->hook, 0))
		return;
	if (capture->span) {
		capture->span->ops->user_called(capture->span, &call, &regs);
	} else if (function->calls && stk_user_calls_guard(capture, &guard)) {
		stk_user_calls_put(function->calls, &call);
		stk_guard_exit(&guard);
	}
}

/* Whether this hit of @exit is a return of its function. */
static bool stk_uprobe_ends_call(const struct stk_uprobe *exit,
				 const struct stk_user_call *call)
{
	struct stk_user_calls *calls = exit->function->calls;
	struct stk_capture *capture = exit->capture;
	struct stk_user_call begun;
	struct stk_guard guard;
	bool ends = false;

	if (calls && stk_user_calls_guard(capture, &guard)) {
		ends = stk_user_calls_take(calls, call->open.key,
					   call->function, &begun) &&
		       stk_user_call_returns_to(&begun, call->caller);
		if (ends && exit->hook.kind == STK_HOOK_EXIT_UNKNOWN) {
			ends = false;
			if (stk_filter_pass(&capture->filter, current,
					    raw_smp_processor_id(), false))
				stk_capture_lose(capture, STK_LOSS_USER_RETURN,
						 1);
		}
		stk_guard_exit(&guard);
	}
	return ends || exit->hook.kind == STK_HOOK_EXIT;
}

/* Makes @regs what they will be in the caller. */
static void stk_uprobe_step_out(struct stk_user_regs *regs,
				const struct stk_hook *exit,
				unsigned long caller)
{
	if (exit->kind == STK_HOOK_EXIT_ARGUMENT)
		regs->values[0] = stk_user_argument(regs, 0);
	if (stk_pushes_return(regs->abi))
		regs->sp += stk_word_size(regs->abi);
	regs->pc = regs->abi == STK_ABI_ARM ? caller & ~1UL : caller;
}

static noinline void stk_uprobe_exit(const struct stk_uprobe *exit)
{
	const struct stk_uprobe *function = exit->function;
	struct stk_span_source *spans = exit->capture->span;
	struct stk_user_call call = {};
	struct stk_user_regs regs;
	struct stk_origin origin = { .kind = STK_AT_USER, .user = &regs };

	if (!stk_user_call_read(&call, &regs, &function->hook,
				exit->hook.offset))
		return;
	origin.address = regs.pc - exit->hook.address + function->hook.address;
	stk_uprobe_step_out(&regs, &exit->hook, call.caller);

	if (spans && exit->hook.kind == STK_HOOK_EXIT_UNKNOWN)
		spans->ops->user_left(spans, &call);
	else if (spans)
		spans->ops->user_returned(spans, &call, &origin);
	else if (stk_uprobe_ends_call(exit, &call))
		stk_collect_fire(function->source, &origin);
}

static int stk_uprobe_hit(struct uprobe_consumer *consumer,
			  STK_UPROBE_REGS(regs))
{
	static const struct stk_origin entry = { .kind = STK_AT_USER };
	const struct stk_uprobe *probe =
		container_of(consumer, struct stk_uprobe, real.consumer);

	if (stk_uprobe_is_owner(probe))
		return UPROBE_HANDLER_REMOVE;
	if (probe->hook.kind == STK_HOOK_ENTRY)
		stk_collect_fire(probe->source, &entry);
	else if (probe->hook.address == probe->function->hook.address)
		stk_uprobe_enter(probe->function);
	if (stk_hook_is_exit(&probe->hook))
		stk_uprobe_exit(probe);
	return 0;
}

/* The breakpoint goes only if every consumer asks for that. */
static int stk_uprobe_decline(struct uprobe_consumer *consumer,
			      STK_UPROBE_REGS(regs))
{
	return UPROBE_HANDLER_REMOVE;
}

static bool stk_uprobe_tries(struct uprobe_consumer *consumer,
			     STK_UPROBE_MM(mm))
{
	struct stk_uprobe *probe = container_of(consumer, struct stk_uprobe,
						trial.consumer);

	return READ_ONCE(probe->registrar) == current &&
	       mm == probe->sender_mm && !probe->real.registered;
}

/*
 * Whether a process gets the breakpoint. It is asked about all of them when we
 * register, or when another consumer leaves, and then about itself as it maps the file.
 */
static bool stk_uprobe_wants(struct uprobe_consumer *consumer,
			     STK_UPROBE_MM(mm))
{
	struct stk_uprobe *probe = container_of(consumer, struct stk_uprobe,
						real.consumer);
	const struct stk_filter *filter = &probe->capture->filter;

	if (mm == READ_ONCE(probe->sender_mm) ||
	    (mm == current->mm && stk_uprobe_is_owner(probe)))
		return false;
	if (!stk_filter_may_pass_mm(filter, mm))
		return false;
	if (!filter->offspring)
		return true;
	if (mm == current->mm)
		return stk_filter_process(filter, current);
	return READ_ONCE(probe->registrar) != current;
}

/* A fatal signal would fail @step halfway, and also the kernel's attempt to take it back. */
static void stk_uprobe_delegate(struct stk_uprobe *probe,
				void (*step)(void *data), void *data)
{
	WRITE_ONCE(probe->sender_mm, current->mm);
	stk_delegate(step, data);
	WRITE_ONCE(probe->sender_mm, NULL);
}

struct stk_registration {
	struct stk_uprobe *probe;
	struct stk_consumer *consumer;
	int err;
};

static void stk_uprobe_register_work(void *data)
{
	struct stk_registration *job = data;
	struct stk_uprobe *probe = job->probe;
	const struct stk_hook *hook = &probe->hook;
	loff_t semaphore = stk_hook_is_exit(hook) ? 0 : hook->offset;

	WRITE_ONCE(probe->registrar, current);
	job->err = stk_consumer_register(job->consumer, probe->inode,
					 hook->address, semaphore);
	WRITE_ONCE(probe->registrar, NULL);
}

static int stk_uprobe_register(struct stk_uprobe *probe,
			       struct stk_consumer *consumer)
{
	struct stk_registration job = { probe, consumer };

	stk_uprobe_delegate(probe, stk_uprobe_register_work, &job);
	return job.err;
}

static void stk_uprobe_end_trial(void *data)
{
	struct stk_uprobe *probe = data;

	stk_consumer_unregister(&probe->trial, probe->inode,
				probe->hook.address);
}

static void stk_uprobe_free(struct stk_uprobe *probe)
{
	if (probe->owns_calls)
		stk_user_calls_destroy(probe->calls);
	put_pid(probe->owner);
	path_put(&probe->path);
	kfree(probe);
}

static enum stk_hook_refusal stk_uprobe_check(struct list_head *probes,
					      const struct inode *inode,
					      const struct stk_hook *request)
{
	const struct stk_uprobe *probe;

	/* Older kernels don't check these, and the breakpoint must fit its page. */
	if (request->address >= i_size_read(inode) ||
	    request->address % UPROBE_SWBP_INSN_SIZE)
		return STK_REFUSAL_BAD_OFFSET;
	if (stk_hook_is_exit(request))
		return STK_REFUSAL_NONE;
	if (request->offset && !STK_HAS_SEMAPHORES)
		return STK_REFUSAL_UNSUPPORTED;
	if (request->offset % sizeof(short))
		return STK_REFUSAL_BAD_OFFSET;
	list_for_each_entry(probe, probes, node) {
		if (probe->inode == inode && probe->function == probe &&
		    !probe->is_refused &&
		    (probe->hook.kind == STK_HOOK_RETURN) ==
			    (request->kind == STK_HOOK_RETURN) &&
		    probe->hook.address == request->address)
			return STK_REFUSAL_DUPLICATE;
	}
	return STK_REFUSAL_NONE;
}

/* The function that an exit in @inode would belong to, or NULL. */
static struct stk_uprobe *stk_uprobes_latest(struct list_head *probes,
					     const struct inode *inode)
{
	struct stk_uprobe *function;

	if (list_empty(probes))
		return NULL;
	function = list_last_entry(probes, struct stk_uprobe, node)->function;
	if (function->inode != inode || function->is_refused ||
	    !stk_hook_awaits_return(&function->hook))
		return NULL;
	return function;
}

/* All the functions of a capture share one table. */
static int stk_uprobe_keep_calls(struct list_head *probes,
				 struct stk_uprobe *function)
{
	const struct stk_uprobe *probe;

	list_for_each_entry(probe, probes, node) {
		function->calls = probe->calls;
		if (function->calls)
			return 0;
	}
	function->calls = stk_user_calls_create(function->capture,
						sizeof(struct stk_user_call),
						NULL);
	function->owns_calls = true;
	return function->calls ? 0 : -ENOMEM;
}

/* A return needs no breakpoint at the entry, until it has an exit that does. */
static int stk_uprobe_try(struct list_head *probes, struct stk_uprobe *probe)
{
	struct stk_uprobe *function = probe->function;
	int err;

	if (probe->hook.kind == STK_HOOK_RETURN)
		return 0;
	if (probe->hook.kind > STK_HOOK_EXIT && !function->trial.registered) {
		err = stk_uprobe_register(function, &function->trial);
		if (err)
			return err;
		err = stk_uprobe_keep_calls(probes, function);
		if (err)
			return err;
	}
	return stk_uprobe_register(probe, &probe->trial);
}

int stk_uprobe_add(struct list_head *probes, const struct stk_source *source,
		   struct file *file, struct stk_hook *request)
{
	struct inode *inode = d_real_inode(file->f_path.dentry);
	struct stk_uprobe *probe, *function = NULL;
	int err;

	if (stk_hook_is_exit(request)) {
		function = stk_uprobes_latest(probes, inode);
		if (!function) {
			request->refusal = STK_REFUSAL_NOT_FUNCTION;
			return 0;
		}
		function->is_refused = true; /* until this exit is accepted */
	}
	request->refusal = stk_uprobe_check(probes, inode, request);
	if (request->refusal)
		return 0;
	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return -ENOMEM;

	probe->capture = source->capture;
	probe->source = source;
	probe->hook = *request;
	probe->path = file->f_path;
	path_get(&probe->path);
	probe->inode = inode;
	probe->owner = get_pid(task_tgid(current));
	probe->trial.consumer.handler = stk_uprobe_decline;
	probe->trial.consumer.filter = stk_uprobe_tries;
	probe->real.consumer.filter = stk_uprobe_wants;
	probe->real.consumer.handler = stk_uprobe_hit;
	probe->function = function ?: probe;

	err = stk_uprobe_try(probes, probe);
	if (err) {
		stk_uprobe_free(probe);
		request->refusal = err == -EIO ? STK_REFUSAL_FILE_SYSTEM :
						 STK_REFUSAL_INSTRUCTION;
		return err == -ENOMEM ? err : 0;
	}
	if (function) {
		function->is_refused = false;
		function->has_exit = true;
		if (request->address == function->hook.address)
			function->starts_with_exit = true;
	}
	list_add_tail(&probe->node, probes);
	request->method = STK_METHOD_UPROBE;
	return 0;
}

/* The order of two consumers is not defined, so an exit at the entry does for both. */
static bool stk_uprobe_is_needed(const struct stk_uprobe *probe)
{
	return probe->trial.registered && !probe->function->is_refused &&
	       !probe->starts_with_exit;
}

int stk_uprobes_arm(struct list_head *probes, struct netlink_ext_ack *extack)
{
	struct stk_uprobe *probe;

	list_for_each_entry(probe, probes, node) {
		int err = 0;

		if (fatal_signal_pending(current))
			return -EINTR;
		if (stk_hook_awaits_return(&probe->hook) && !probe->has_exit &&
		    !probe->is_refused)
			return stk_refuse(
				extack, -EINVAL,
				"a return in user space needs the function's exits; use a newer stkctl");
		/* While the trial is there, the checked instruction is kept. */
		if (stk_uprobe_is_needed(probe))
			err = stk_uprobe_register(probe, &probe->real);
		if (err)
			return stk_refuse(
				extack, err,
				"a uprobe could not be set in some process; narrow the capture with a process filter");
		stk_uprobe_delegate(probe, stk_uprobe_end_trial, probe);
	}
	return 0;
}

void stk_uprobes_remove(struct list_head *probes)
{
	struct stk_uprobe *probe, *next;

	if (list_empty(probes))
		return;
	list_for_each_entry(probe, probes, node) {
		stk_consumer_unregister(&probe->real, probe->inode,
					probe->hook.address);
		stk_uprobe_end_trial(probe);
		cond_resched();
	}
	uprobe_unregister_sync();
	list_for_each_entry_safe(probe, next, probes, node) {
		stk_uprobe_free(probe);
		cond_resched();
	}
	INIT_LIST_HEAD(probes);
}
