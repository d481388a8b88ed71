// SPDX-License-Identifier: GPL-2.0
/* A capture's hooks: which are accepted, and by which method. */

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "source/accepted.h"
#include "source/ftrace.h"
#include "source/kprobe.h"
#include "source/pattern.h"
#include "source/safety.h"
#include "source/uprobe.h"
#include "span/kinds.h"
#include "span/span.h"
#include "symbol/retired.h"

/* Several times the functions of a distribution's kernel with its modules. */
#define STK_MAX_HOOKS (1U << 19)
#define STK_MAX_UPROBES 16384

#define STK_HOOK_FLAGS                                  \
	(STK_HOOK_F_KPROBE | STK_HOOK_F_RUNS_SOFTIRQS | \
	 STK_HOOK_F_RESULT_INT | STK_HOOK_F_RESULT_LONG)

DEFINE_MUTEX(stk_hooks_list_lock);
LIST_HEAD(stk_hooks_list);

int stk_hooks_create(struct stk_capture *capture)
{
	capture->hooks = kvzalloc(sizeof(*capture->hooks), GFP_KERNEL);
	if (!capture->hooks)
		return -ENOMEM;
	INIT_LIST_HEAD(&capture->hooks->kprobes);
	INIT_LIST_HEAD(&capture->hooks->ended_kprobes);
	INIT_LIST_HEAD(&capture->hooks->uprobes);
	INIT_LIST_HEAD(&capture->hooks->patterns);
	INIT_LIST_HEAD(&capture->hooks->offers);
	mutex_init(&capture->hooks->lock);
	INIT_DELAYED_WORK(&capture->hooks->irq_check, stk_hooks_check_irqs);
	capture->hooks->capture = capture;

	mutex_lock(&stk_hooks_list_lock);
	list_add(&capture->hooks->node, &stk_hooks_list);
	mutex_unlock(&stk_hooks_list_lock);
	return 0;
}

void stk_hooks_destroy(struct stk_hooks *hooks)
{
	struct stk_accepted *hook;
	struct hlist_node *next;
	int bucket;

	if (!hooks)
		return;
	mutex_lock(&stk_hooks_list_lock);
	list_del(&hooks->node);
	mutex_unlock(&stk_hooks_list_lock);
	hash_for_each_safe(hooks->accepted, bucket, next, hook, node)
		kfree(hook);
	mutex_destroy(&hooks->lock);
	kvfree(hooks);
}

bool stk_hook_valid(const struct stk_capture *capture,
		    const struct stk_hook *request)
{
	if (request->flags & ~STK_HOOK_FLAGS)
		return false;
	if (capture->span)
		return !request->offset &&
		       stk_span_method(capture->span, request->kind);
	return request->kind == STK_HOOK_ENTRY ||
	       (request->kind == STK_HOOK_RETURN && !request->offset);
}

/* A function can have one hook of each class. */
static unsigned int stk_hook_class(const struct stk_accepted *hook)
{
	return hook->kind == STK_HOOK_RETURN || hook->kind == STK_HOOK_STEP ?
		       hook->kind :
		       0;
}

static bool stk_hook_seen(struct stk_hooks *hooks,
			  const struct stk_accepted *new)
{
	struct stk_accepted *hook;

	hash_for_each_possible(hooks->accepted, hook, node, new->address) {
		if (hook->address == new->address &&
		    stk_hook_class(hook) == stk_hook_class(new))
			return true;
	}
	return false;
}

/* Chooses @request->method, or says why there is none. */
static enum stk_hook_refusal stk_hook_choose(struct stk_capture *capture,
					     struct stk_hook *request,
					     struct stk_accepted *hook)
{
	const struct stk_name *name = &capture->hooks->name;
	bool returns = capture->span ?
			       stk_span_method(capture->span, hook->kind) ==
				       STK_METHOD_KRETPROBE :
			       hook->kind == STK_HOOK_RETURN;

	if (!stk_symbol_lookup(&capture->hooks->name, request->address) ||
	    name->start != request->address ||
	    stk_safety_not_function(name->function) ||
	    (*name->module && stk_retired_is_freed(name->start)))
		return STK_REFUSAL_NOT_FUNCTION;
	if (within_module(name->start, THIS_MODULE))
		return STK_REFUSAL_SELF;
	if (request->offset && (u64)request->offset + STK_CFI_HASH_SIZE >=
				       stk_code_size(name->start, name->size))
		return STK_REFUSAL_BAD_OFFSET;
	if (stk_hook_seen(capture->hooks, hook))
		return STK_REFUSAL_DUPLICATE;
	if ((capture->collector.what & (STK_COLLECT_KSTACK |
					STK_COLLECT_USTACK | STK_COLLECT_HIT) ||
	     hook->source->entry.reads || hook->source->filter.reads ||
	     hook->source->values.reads) &&
	    !stk_hook_is_inner(request->kind) &&
	    stk_safety_forbids_stack(name->function))
		return STK_REFUSAL_UNSAFE;
	if (stk_safety_forbids_hook(name->function) ||
	    (returns && stk_safety_forbids_return(name->function)))
		return STK_REFUSAL_UNSAFE;

	hook->site = stk_ftrace_site(name->start, name->size);
	if (hook->site && !request->offset && !stk_hook_class(hook) &&
	    (!capture->span || capture->span->uses_ftrace)) {
		request->method = STK_METHOD_FTRACE;
		return STK_REFUSAL_NONE;
	}

	if (!hook->site && STK_HAS_FTRACE &&
	    !(request->flags & STK_HOOK_F_KPROBE))
		return STK_REFUSAL_NO_SITE;
	if (stk_safety_forbids_kprobe(name->function))
		return STK_REFUSAL_UNSAFE;
	hook->site = 0;
	request->method = returns ? STK_METHOD_KRETPROBE : STK_METHOD_KPROBE;
	return STK_REFUSAL_NONE;
}

int stk_hook_add(struct stk_source *source, struct stk_hook *request,
		 unsigned int share, struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = source->capture;
	struct stk_hooks *hooks = capture->hooks;
	struct stk_accepted *hook = kzalloc(sizeof(*hook), GFP_KERNEL);
	int err;

	if (!hook)
		return -ENOMEM;
	hook->address = request->address + request->offset;
	hook->kind = request->kind;
	hook->source = source;

	request->method = STK_METHOD_NONE;
	request->refusal = stk_hook_choose(capture, request, hook);
	/* One ftrace_ops serves a whole span, which finds a site's source itself. */
	if (capture->span)
		hook->source = &capture->plain;
	if (request->refusal) {
		err = 0;
	} else if (hooks->site_count + hooks->kprobe_count >= STK_MAX_HOOKS ||
		   (hooks->armed && !hook->site &&
		    hooks->kprobe_count == STK_MAX_KPROBES)) {
		NL_SET_ERR_MSG(extack,
			       "too many hooks; use a narrower pattern");
		err = -E2BIG;
	} else if (hook->kind == STK_HOOK_STEP) {
		err = capture->span->ops->add_steps(capture->span, request,
						    extack);
	} else if (!hook->site) {
		err = stk_kprobe_add(&hooks->kprobes, source, request, share,
				     extack);
	} else if (capture->span) {
		err = capture->span->ops->add_site(
			capture->span,
			&(struct stk_kind){ hook->site, hooks->name.size,
					    request->kind, request->flags,
					    source });
	} else {
		err = 0;
	}

	if (err || request->refusal) {
		request->method = STK_METHOD_NONE;
		kfree(hook);
		return err;
	}
	hook->source->unarmed += !!hook->site;
	hooks->has_hooked |= !stk_hook_is_inner(hook->kind);
	if (hook->site)
		hooks->site_count++;
	else
		hooks->kprobe_count++;
	hash_add(hooks->accepted, &hook->node, hook->address);
	return 0;
}

/* The text of a module on offer stays for as long as the lock is held. */
static int stk_hook_add_offered(struct stk_source *source,
				const struct nlattr *ticket,
				struct stk_hook *request, unsigned int share,
				struct netlink_ext_ack *extack)
{
	struct stk_offer *offer = stk_offer_find(source->capture->hooks, ticket,
						 extack);

	if (IS_ERR(offer))
		return PTR_ERR(offer);
	if (stk_module_has_text(offer->mod, offer->has_init, request->address))
		return stk_hook_add(source, request, share, extack);
	request->method = STK_METHOD_NONE;
	request->refusal = STK_REFUSAL_NOT_FUNCTION;
	return 0;
}

int stk_hooks_add(struct stk_source *source, const struct nlattr *ticket,
		  struct stk_hook *requests, unsigned int count,
		  struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = source->capture;
	struct stk_hooks *hooks = capture->hooks;
	unsigned int share = READ_ONCE(hooks->kprobe_count) + count, i;
	int err = 0;

	for (i = 0; i < count; i++) {
		if (!stk_hook_valid(capture, &requests[i]))
			return stk_refuse(
				extack, -EINVAL,
				"a hook's kind, flags or offset do not suit this capture");
	}
	for (i = 0; i < count && !err; i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		mutex_lock(&hooks->lock);
		err = ticket ?
			      stk_hook_add_offered(source, ticket, &requests[i],
						   share, extack) :
			      stk_hook_add(source, &requests[i], share, extack);
		mutex_unlock(&hooks->lock);
		cond_resched();
	}
	return err;
}

static bool stk_hook_valid_in_user(const struct stk_capture *capture,
				   const struct stk_hook *request)
{
	const struct stk_span_ops *ops = stk_span_ops(capture);

	if (request->flags || (capture->span && !ops->takes_uprobe))
		return false;
	if (request->kind >= STK_HOOK_EXIT)
		return request->kind <= STK_HOOK_EXIT_UNKNOWN;
	if (capture->span)
		return ops->takes_uprobe(request->kind);
	return request->kind == STK_HOOK_ENTRY ||
	       request->kind == STK_HOOK_RETURN;
}

int stk_hooks_add_user(struct stk_source *source, struct file *file,
		       struct stk_hook *requests, unsigned int count,
		       struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = source->capture;
	struct stk_hooks *hooks = capture->hooks;
	struct stk_hook *request;
	int err = 0;

	if (!S_ISREG(file_inode(file)->i_mode))
		return stk_refuse(extack, -EINVAL,
				  "uprobes need a regular file");
	for (request = requests; request < requests + count && !err;
	     request++) {
		if (!stk_hook_valid_in_user(capture, request))
			return stk_refuse(
				extack, -EINVAL,
				"a uprobe's kind or flags do not suit this capture");
		if (hooks->uprobe_count == STK_MAX_UPROBES)
			return stk_refuse(
				extack, -E2BIG,
				"more than " __stringify(
					STK_MAX_UPROBES) " uprobes; use a narrower pattern");
		if (fatal_signal_pending(current))
			return -EINTR;
		request->method = STK_METHOD_NONE;
		err = stk_uprobe_add(&hooks->uprobes, source, file, request);
		hooks->uprobe_count += !!request->method;
		cond_resched();
	}
	return err;
}

bool stk_hooks_any(const struct stk_hooks *hooks)
{
	return READ_ONCE(hooks->site_count) || READ_ONCE(hooks->kprobe_count) ||
	       hooks->uprobe_count || !list_empty(&hooks->patterns);
}

u16 stk_hooks_coverage(const struct stk_hooks *hooks)
{
	/* A process that can never pass the filter gets no breakpoint. */
	if (hooks->uprobe_count)
		return hooks->capture->filter.any ? 0 : STK_REJECTS_COMPLETE;
	return STK_REJECTS_COMPLETE |
	       (READ_ONCE(hooks->has_hooked) ? 0 : STK_REJECTS_NO_HOOK);
}

void stk_hooks_take_missed(struct stk_hooks *hooks, bool count)
{
	mutex_lock(&hooks->lock);
	stk_kprobes_take_missed(&hooks->kprobes, count);
	mutex_unlock(&hooks->lock);
}
