// SPDX-License-Identifier: GPL-2.0
/* Arming a capture's hooks, narrowing them, and disarming. */

#include "source/accepted.h"
#include "source/ftrace.h"
#include "source/kprobe.h"
#include "source/pattern.h"
#include "source/uprobe.h"
#include "span/tree.h"
#include "undo.h"

/* Each takes milliseconds to arm, and they share a hash table of 64 chains. */
#define STK_MAX_KPROBES 8192
/* Each source, and each module that comes, patches the kernel once more. */
#define STK_MAX_ARMINGS 1024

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

int stk_hooks_arm_source(struct stk_hooks *hooks, struct stk_source *source,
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

static void stk_hooks_remove_probes(void *data)
{
	struct stk_capture *capture = data;
	struct stk_hooks *hooks = capture->hooks;

	stk_uprobes_remove(&hooks->uprobes);
	capture->is_stuck |= !stk_kprobes_remove(&hooks->kprobes);
	if (capture->collector.spaces)
		capture->is_stuck |=
			!stk_spaces_unhook(capture->collector.spaces);
}

void stk_hooks_disarm(struct stk_capture *capture)
{
	struct stk_hooks *hooks = capture->hooks;
	struct stk_source *source;

	stk_undo(stk_hooks_remove_probes, capture);
	mutex_lock(&stk_hooks_lock);
	hooks->armed = false;
	stk_patterns_destroy(&hooks->patterns);
	list_for_each_entry(source, &capture->sources, node) {
		capture->is_stuck |= !stk_ftrace_disarm(source->ftrace);
		source->ftrace = NULL;
	}
	mutex_unlock(&stk_hooks_lock);
}
