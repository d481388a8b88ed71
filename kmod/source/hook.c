// SPDX-License-Identifier: GPL-2.0
/* A capture's hooks: which are accepted, and by which method. */

#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "source/ftrace.h"
#include "source/hook.h"
#include "source/kprobe.h"
#include "source/pattern.h"
#include "source/safety.h"
#include "source/uprobe.h"
#include "span/follower.h"
#include "span/tree.h"
#include "symbol.h"

/* Several times the functions of a distribution's kernel with its modules. */
#define STK_MAX_HOOKS (1U << 19)
/* Each takes milliseconds to arm, and they share a hash table of 64 chains. */
#define STK_MAX_KPROBES 8192
#define STK_MAX_UPROBES 16384
/* Each source, and each module that comes, patches the kernel once more. */
#define STK_MAX_ARMINGS 1024

struct stk_accepted {
	struct hlist_node node;
	unsigned long address; /* with the offset */
	unsigned long site; /* with STK_METHOD_FTRACE */
	struct stk_source *source;
	bool armed;
	u8 kind;
};

struct stk_hooks {
	struct list_head node;
	struct stk_capture *capture;
	DECLARE_HASHTABLE(accepted, 10);
	unsigned int site_count;
	unsigned int kprobe_count;
	bool armed; /* so a site that comes later is armed at once */
	unsigned int armings;
	struct list_head patterns;
	unsigned int skipped; /* of their matches */
	struct list_head kprobes;
	unsigned int uprobe_count;
	struct list_head uprobes;
	struct stk_name name; /* of the hook that is being added */
};

/* Held to change any capture's sites, since a module's unloading does. */
static DEFINE_MUTEX(stk_hooks_lock);
static LIST_HEAD(stk_hooks_list);

int stk_hooks_create(struct stk_capture *capture)
{
	capture->hooks = kvzalloc(sizeof(*capture->hooks), GFP_KERNEL);
	if (!capture->hooks)
		return -ENOMEM;
	INIT_LIST_HEAD(&capture->hooks->kprobes);
	INIT_LIST_HEAD(&capture->hooks->uprobes);
	INIT_LIST_HEAD(&capture->hooks->patterns);
	capture->hooks->capture = capture;

	mutex_lock(&stk_hooks_lock);
	list_add(&capture->hooks->node, &stk_hooks_list);
	mutex_unlock(&stk_hooks_lock);
	return 0;
}

void stk_hooks_destroy(struct stk_hooks *hooks)
{
	struct stk_accepted *hook;
	struct hlist_node *next;
	int bucket;

	if (!hooks)
		return;
	mutex_lock(&stk_hooks_lock);
	list_del(&hooks->node);
	mutex_unlock(&stk_hooks_lock);
	hash_for_each_safe(hooks->accepted, bucket, next, hook, node)
		kfree(hook);
	stk_patterns_destroy(&hooks->patterns);
	kvfree(hooks);
}

static bool stk_hook_valid(const struct stk_capture *capture,
			   const struct stk_hook *request)
{
	if (request->flags & ~(STK_HOOK_F_KPROBE | STK_HOOK_F_RUNS_SOFTIRQS) ||
	    capture->heap)
		return false;
	if (capture->follower)
		return !request->offset &&
		       stk_follower_method(capture->follower, request->kind);
	switch (request->kind) {
	case STK_HOOK_ENTRY:
		return !capture->trees || !request->offset;
	case STK_HOOK_RETURN:
		return !capture->trees && !request->offset;
	case STK_HOOK_CHILD:
	case STK_HOOK_EXCLUDE:
	case STK_HOOK_IRQ_EDGE:
		return capture->trees && !request->offset;
	}
	return false;
}

static bool stk_hook_seen(struct stk_hooks *hooks,
			  const struct stk_accepted *new)
{
	struct stk_accepted *hook;

	hash_for_each_possible(hooks->accepted, hook, node, new->address) {
		if (hook->address == new->address &&
		    (hook->kind == STK_HOOK_RETURN) ==
			    (new->kind == STK_HOOK_RETURN))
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
	bool returns = capture->follower ?
			       stk_follower_method(capture->follower,
						   hook->kind) ==
				       STK_METHOD_KRETPROBE :
			       capture->trees || hook->kind == STK_HOOK_RETURN;

	if (!stk_symbol_lookup(&capture->hooks->name, request->address) ||
	    name->start != request->address ||
	    stk_safety_not_function(name->function))
		return STK_REFUSAL_NOT_FUNCTION;
	if (within_module(name->start, THIS_MODULE))
		return STK_REFUSAL_SELF;
	if (request->offset && request->offset >= name->size)
		return STK_REFUSAL_BAD_OFFSET;
	if (stk_hook_seen(capture->hooks, hook))
		return STK_REFUSAL_DUPLICATE;
	if ((capture->collector.what & (STK_COLLECT_KSTACK |
					STK_COLLECT_USTACK | STK_COLLECT_HIT) ||
	     hook->source->filter.reads || hook->source->values.reads) &&
	    (request->kind <= STK_HOOK_RETURN || capture->follower) &&
	    stk_safety_forbids_stack(name->function))
		return STK_REFUSAL_UNSAFE;
	if (returns && stk_safety_forbids_return(name->function))
		return STK_REFUSAL_UNSAFE;

	hook->site = stk_ftrace_site(name->start, name->size);
	if (hook->site && !request->offset && hook->kind != STK_HOOK_RETURN &&
	    !capture->follower &&
	    (!capture->trees || stk_tree_uses_ftrace(capture->trees))) {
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

/* @share: about how many hooks the capture will have. */
static int stk_hook_add(struct stk_source *source, struct stk_hook *request,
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
	if (request->refusal) {
		err = 0;
	} else if (hooks->site_count + hooks->kprobe_count >= STK_MAX_HOOKS) {
		NL_SET_ERR_MSG(extack,
			       "too many hooks; use a narrower pattern");
		err = -E2BIG;
	} else if (!hook->site) {
		err = stk_kprobe_add(&hooks->kprobes, source, request, share);
	} else if (capture->trees) {
		err = stk_tree_add_site(
			capture->trees,
			&(struct stk_kind){ hook->site, hooks->name.size,
					    request->kind, request->flags });
	} else {
		err = 0;
	}

	if (err || request->refusal) {
		request->method = STK_METHOD_NONE;
		kfree(hook);
		return err;
	}
	source->unarmed += !!hook->site;
	if (hook->site)
		hooks->site_count++;
	else
		hooks->kprobe_count++;
	hash_add(hooks->accepted, &hook->node, hook->address);
	return 0;
}

int stk_hooks_add(struct stk_source *source, struct stk_hook *requests,
		  unsigned int count, struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = source->capture;
	unsigned int share = capture->hooks->kprobe_count + count, i;
	int err = 0;

	for (i = 0; i < count; i++) {
		if (!stk_hook_valid(capture, &requests[i])) {
			NL_SET_ERR_MSG(
				extack,
				"a hook's kind, flags or offset do not suit this capture");
			return -EINVAL;
		}
	}
	for (i = 0; i < count && !err; i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		mutex_lock(&stk_hooks_lock);
		err = stk_hook_add(source, &requests[i], share, extack);
		mutex_unlock(&stk_hooks_lock);
		cond_resched();
	}
	return err;
}

static bool stk_hook_valid_in_user(const struct stk_capture *capture,
				   const struct stk_hook *request)
{
	if (request->flags || capture->trees || capture->follower)
		return false;
	if (capture->heap)
		return request->kind >= STK_HOOK_MALLOC &&
		       request->kind <= STK_HOOK_FREE;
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

	if (!S_ISREG(file_inode(file)->i_mode)) {
		NL_SET_ERR_MSG(extack, "uprobes need a regular file");
		return -EINVAL;
	}
	for (request = requests; request < requests + count && !err;
	     request++) {
		if (!stk_hook_valid_in_user(capture, request)) {
			NL_SET_ERR_MSG(
				extack,
				"a uprobe's kind or flags do not suit this capture");
			return -EINVAL;
		}
		if (hooks->uprobe_count == STK_MAX_UPROBES) {
			NL_SET_ERR_MSG(
				extack,
				"more than " __stringify(
					STK_MAX_UPROBES) " uprobes; use a narrower pattern");
			return -E2BIG;
		}
		if (fatal_signal_pending(current))
			return -EINTR;
		request->method = STK_METHOD_NONE;
		err = stk_uprobe_add(&hooks->uprobes, source, file, request);
		hooks->uprobe_count += !!request->method;
		cond_resched();
	}
	return err;
}

/*
 * An array of the sites of @source that have yet to be armed, with the roots first, to be
 * freed with kvfree(). They count as armed from now on.
 */
static unsigned long *stk_hooks_take_sites(struct stk_hooks *hooks,
					   struct stk_source *source,
					   unsigned int *count)
{
	unsigned long *sites = kvmalloc_array(source->unarmed, sizeof(*sites),
					      GFP_KERNEL);
	unsigned int front = 0, back = source->unarmed;
	struct stk_accepted *hook;
	int bucket;

	if (!sites)
		return NULL;
	hash_for_each(hooks->accepted, bucket, hook, node)
	{
		if (!hook->site || hook->armed || hook->source != source)
			continue;
		sites[hook->kind == STK_HOOK_ENTRY ? front++ : --back] =
			hook->site;
		hook->armed = true;
	}
	*count = source->unarmed;
	source->unarmed = 0;
	return sites;
}

static int stk_hooks_arm_source(struct stk_hooks *hooks,
				struct stk_source *source,
				struct netlink_ext_ack *extack)
{
	unsigned long *sites;
	unsigned int count;
	int err;

	if (!source->unarmed)
		return 0;
	if (hooks->armings == STK_MAX_ARMINGS) {
		NL_SET_ERR_MSG(
			extack,
			"too many functions take their values in different ways; use a narrower pattern");
		return -E2BIG;
	}
	hooks->armings++;
	sites = stk_hooks_take_sites(hooks, source, &count);
	if (!sites)
		return -ENOMEM;
	err = stk_ftrace_arm(source, sites, count, extack);
	kvfree(sites);
	return err;
}

static int stk_hooks_arm_ftrace(struct stk_capture *capture,
				struct netlink_ext_ack *extack)
{
	struct stk_hooks *hooks = capture->hooks;
	struct stk_source *source;
	unsigned long none;
	int err = 0;

	if (capture->trees && stk_tree_wants_all(capture->trees))
		return stk_ftrace_arm(&capture->plain, NULL, 0, extack);
	/* A kprobe may be an ftrace hook too. One of ours tells if ftrace is off. */
	if (!hooks->site_count && STK_HAS_FTRACE &&
	    IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
		return stk_ftrace_arm(&capture->plain, &none, 0, extack);
	list_for_each_entry(source, &capture->sources, node)
		err = err ?: stk_hooks_arm_source(hooks, source, extack);
	return err;
}

/* Each goes through the usual checks, since its module may be gone by now. */
static int stk_hooks_add_seen(struct stk_capture *capture,
			      struct netlink_ext_ack *extack)
{
	const struct stk_look *look = capture->trees->look;
	struct stk_name *name = &capture->hooks->name;
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < ARRAY_SIZE(look->sites); i++) {
		struct stk_hook request = { .kind = STK_HOOK_CHILD };

		if (!look->sites[i] || !stk_symbol_lookup(name, look->sites[i]))
			continue;
		request.address = name->start;
		err = stk_hook_add(&capture->plain, &request, 1, extack);
		cond_resched();
	}
	return err;
}

static int stk_hooks_unhook_rest(struct stk_hooks *hooks,
				 struct stk_tree_span *span)
{
	struct stk_source *source = &hooks->capture->plain;
	unsigned long *sites;
	unsigned int count;
	int err;

	/* Every function seen was in a module that has gone. */
	if (!source->unarmed)
		return 0;
	sites = stk_hooks_take_sites(hooks, source, &count);
	if (!sites)
		return -ENOMEM;

	if (!STK_FTRACE_SETS_MANY)
		WRITE_ONCE(span->generation, 1);
	err = stk_ftrace_narrow(source->ftrace, sites, count);
	span->all_children = false;
	if (!STK_FTRACE_SETS_MANY)
		WRITE_ONCE(span->generation, 2);
	kvfree(sites);
	return err;
}

int stk_hooks_narrow(struct stk_capture *capture,
		     struct netlink_ext_ack *extack)
{
	struct stk_hooks *hooks = capture->hooks;
	int err;

	if (!capture->live || !capture->trees) {
		NL_SET_ERR_MSG(extack,
			       "only a live capture of trees can be narrowed");
		return -EINVAL;
	}
	err = stk_tree_end_look(capture->trees, extack);
	if (err)
		return err;

	mutex_lock(&stk_hooks_lock);
	err = stk_hooks_add_seen(capture, extack);
	if (!err)
		err = stk_hooks_unhook_rest(hooks, capture->trees);
	if (!err)
		err = hooks->site_count + hooks->kprobe_count;
	mutex_unlock(&stk_hooks_lock);
	return err;
}

bool stk_hooks_any(const struct stk_hooks *hooks)
{
	return READ_ONCE(hooks->site_count) || hooks->kprobe_count ||
	       hooks->uprobe_count || !list_empty(&hooks->patterns);
}

int stk_hooks_arm(struct stk_capture *capture, struct netlink_ext_ack *extack)
{
	struct stk_hooks *hooks = capture->hooks;
	int err;

	/* Only now, so that a capture can still tell what could be traced. */
	if (hooks->kprobe_count > STK_MAX_KPROBES) {
		NL_SET_ERR_MSG(
			extack,
			"more than " __stringify(
				STK_MAX_KPROBES) " kprobes; use a narrower pattern");
		return -E2BIG;
	}

	mutex_lock(&stk_hooks_lock);
	/* The hook on mappings is a kprobe too. */
	err = stk_hooks_any(hooks) || capture->collector.spaces ?
		      stk_hooks_arm_ftrace(capture, extack) :
		      0;
	hooks->armed = !err;
	mutex_unlock(&stk_hooks_lock);

	if (!err && capture->collector.spaces)
		err = stk_spaces_hook(capture->collector.spaces, extack);
	return err						?:
		       stk_kprobes_arm(&hooks->kprobes, extack) ?:
		       stk_uprobes_arm(&hooks->uprobes, extack);
}

void stk_hooks_disarm(struct stk_capture *capture)
{
	struct stk_hooks *hooks = capture->hooks;
	struct stk_source *source;

	stk_uprobes_remove(&hooks->uprobes);
	stk_kprobes_remove(&hooks->kprobes);
	if (capture->collector.spaces)
		stk_spaces_unhook(capture->collector.spaces);
	mutex_lock(&stk_hooks_lock);
	hooks->armed = false;
	stk_patterns_destroy(&hooks->patterns);
	list_for_each_entry(source, &capture->sources, node) {
		stk_ftrace_disarm(source->ftrace);
		source->ftrace = NULL;
	}
	mutex_unlock(&stk_hooks_lock);
}

static void stk_hook_retire_site(struct stk_hooks *hooks,
				 const struct stk_accepted *hook)
{
	struct stk_tree_span *span = hooks->capture->trees;

	if (span)
		stk_tree_drop_site(span, hook->site);
	if (hook->armed)
		stk_ftrace_drop(hook->source->ftrace, hook->site);
	else
		hook->source->unarmed--;
	hooks->site_count--;
}

static void stk_hook_retire(struct stk_hooks *hooks, struct stk_accepted *hook)
{
	if (hook->site)
		stk_hook_retire_site(hooks, hook);
	hash_del(&hook->node);
	kfree(hook);
}

/*
 * The kernel kills a kprobe with its module. An address in our ftrace filter it
 * leaves, and would hook whichever function is loaded there next.
 */
void stk_hooks_retire(unsigned long start, unsigned long size)
{
	struct stk_accepted *hook;
	struct stk_hooks *hooks;
	struct hlist_node *next;
	int bucket;

	mutex_lock(&stk_hooks_lock);
	list_for_each_entry(hooks, &stk_hooks_list, node) {
		hash_for_each_safe(hooks->accepted, bucket, next, hook, node) {
			if ((hook->site ?: hook->address) - start < size)
				stk_hook_retire(hooks, hook);
		}
	}
	mutex_unlock(&stk_hooks_lock);
}

int stk_hooks_add_pattern(struct stk_source *source, const char *function,
			  const char *module, struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = source->capture;
	int err;

	if (!STK_HAS_FTRACE || stk_capture_has_span(capture)) {
		NL_SET_ERR_MSG(
			extack,
			"a pattern needs ftrace, and a capture without a span");
		return -EOPNOTSUPP;
	}
	mutex_lock(&stk_hooks_lock);
	err = stk_pattern_add(&capture->hooks->patterns, source, function,
			      module, extack);
	mutex_unlock(&stk_hooks_lock);
	return err;
}

static void stk_hooks_add_late(struct stk_source *source, unsigned long address)
{
	struct stk_hook request = { .address = address,
				    .kind = STK_HOOK_ENTRY };
	struct netlink_ext_ack unheard = {};

	if (stk_hook_add(source, &request, 1, &unheard) ||
	    (request.refusal && request.refusal != STK_REFUSAL_DUPLICATE &&
	     request.refusal != STK_REFUSAL_NOT_FUNCTION))
		source->capture->hooks->skipped++;
}

void stk_hooks_welcome(struct module *mod)
{
	struct netlink_ext_ack unheard = {};
	struct stk_pattern *pattern;
	struct stk_hooks *hooks;

	mutex_lock(&stk_hooks_lock);
	list_for_each_entry(hooks, &stk_hooks_list, node) {
		list_for_each_entry(pattern, &hooks->patterns, node) {
			unsigned int before = hooks->site_count;

			stk_pattern_search(pattern, mod, stk_hooks_add_late);
			if (hooks->armed &&
			    stk_hooks_arm_source(hooks, pattern->source,
						 &unheard))
				hooks->skipped += hooks->site_count - before;
		}
	}
	mutex_unlock(&stk_hooks_lock);
}

unsigned int stk_hooks_skipped(const struct stk_hooks *hooks)
{
	return READ_ONCE(hooks->skipped);
}

void stk_hooks_count_missed(struct stk_capture *capture)
{
	stk_kprobes_take_missed(&capture->hooks->kprobes, true);
}

void stk_hooks_forget_missed(struct stk_capture *capture)
{
	stk_kprobes_take_missed(&capture->hooks->kprobes, false);
}
