// SPDX-License-Identifier: GPL-2.0
/* The hooks in modules that come or go during a capture. */

#include "source/accepted.h"
#include "source/ftrace.h"
#include "source/pattern.h"
#include "span/tree.h"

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
