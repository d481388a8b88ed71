// SPDX-License-Identifier: GPL-2.0
/* Arming a capture's hooks, and disarming. */

#include "arch/arch.h"
#include "compat/memory.h"
#include "core/delegate.h"
#include "source/accepted.h"
#include "source/ftrace.h"
#include "source/kprobe.h"
#include "source/pattern.h"
#include "source/uprobe.h"
#include "span/span.h"
#include "user/changes.h"

/* Each source with ftrace sites patches the kernel once more. */
#define STK_MAX_ARMINGS 1024

unsigned long *stk_hooks_take_sites(struct stk_hooks *hooks,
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
	if (!hooks->armed && hooks->armings++ == STK_MAX_ARMINGS)
		return stk_refuse(
			extack, -E2BIG,
			"too many functions take their values in different ways; use a narrower pattern");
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
	int err;

	if (stk_span_hooks_all(capture))
		return stk_ftrace_arm(&capture->plain, NULL, 0, extack);
	/*
	 * A kprobe may be an ftrace hook too, and one of ours tells if ftrace is off.
	 * Trees whose roots have yet to come measure their cost on ours.
	 */
	if (!hooks->site_count && STK_HAS_FTRACE &&
	    (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) ||
	     stk_span_ops(capture)->ftrace_call))
		return stk_ftrace_arm(&capture->plain, &none, 0, extack);
	list_for_each_entry(source, &capture->sources, node) {
		err = stk_hooks_arm_source(hooks, source, extack);
		if (err)
			return err;
	}
	return 0;
}

static int __stk_hooks_watch_kprobes(struct stk_hooks *hooks)
{
	int err;

	lockdep_assert_held(&hooks->lock);
	if (hooks->watches_kprobes)
		return 0;
	err = stk_kprobe_watch(&hooks->kprobes, hooks->capture,
			       STK_KNOB_KPROBES);
	hooks->watches_kprobes = !err;
	return err;
}

int stk_hooks_watch_kprobes(struct stk_hooks *hooks)
{
	int err;

	mutex_lock(&hooks->lock);
	err = __stk_hooks_watch_kprobes(hooks);
	mutex_unlock(&hooks->lock);
	return err;
}

int stk_hooks_need_kprobes(struct stk_hooks *hooks,
			   struct netlink_ext_ack *extack)
{
	return stk_kprobes_try(extack) ?: stk_hooks_watch_kprobes(hooks);
}

static int stk_hooks_arm_kprobes(struct stk_hooks *hooks,
				 struct netlink_ext_ack *extack)
{
	if (hooks->kprobe_count && !hooks->has_tried_kprobes) {
		/* At the start, arming ftrace has seen to that. */
		int err = hooks->armed ? stk_ftrace_check_on() : 0;

		if (err)
			return err;
		err = stk_kprobes_try(extack);
		if (err)
			return err;
		err = __stk_hooks_watch_kprobes(hooks);
		if (err)
			return err;
		hooks->has_tried_kprobes = true;
	}
	/* A module whose loader is killed runs all the same. */
	return stk_kprobes_arm(&hooks->kprobes, !hooks->armed, extack);
}

void stk_hooks_arm_late(struct stk_hooks *hooks)
{
	struct stk_capture *capture = hooks->capture;
	struct netlink_ext_ack unheard = {};
	struct stk_source *source;

	if (!hooks->armed)
		return;
	if (stk_hooks_arm_kprobes(hooks, &unheard))
		hooks->skipped += stk_kprobes_give_up(&hooks->kprobes);
	else if (stk_span_ops(capture)->hooked_late)
		stk_span_ops(capture)->hooked_late(capture->span);
	if (stk_span_hooks_all(capture))
		return;
	list_for_each_entry(source, &capture->sources, node) {
		unsigned int count = source->unarmed;

		if (stk_hooks_arm_source(hooks, source, &unheard))
			hooks->skipped += count;
	}
}

static int stk_hooks_arm_kernel(struct stk_capture *capture,
				struct netlink_ext_ack *extack)
{
	struct stk_hooks *hooks = capture->hooks;
	int err;

	/* Only now, so that a capture can still tell what could be traced. */
	if (hooks->kprobe_count > STK_MAX_KPROBES)
		return stk_refuse(
			extack, -E2BIG,
			"more than " __stringify(
				STK_MAX_KPROBES) " kprobes; use a narrower pattern");
	/* The hook on mappings is a kprobe too. */
	if (!stk_hooks_any(hooks) &&
	    !(STK_HAS_MMAP_HOOK && capture->collector.spaces))
		return 0;
	err = stk_hooks_arm_ftrace(capture, extack);
	if (err)
		return err;
	if (STK_HAS_FTRACE && STK_FTRACE_OFF_IS_SILENT) {
		err = stk_kprobe_watch(&hooks->kprobes, capture,
				       STK_KNOB_FTRACE);
		if (err)
			return err;
	}
	return stk_hooks_arm_kprobes(hooks, extack);
}

/* A handler can't wake a worker, since it may run under the scheduler's locks. */
void stk_hooks_check_irqs(struct work_struct *work)
{
	struct stk_hooks *hooks = container_of(work, struct stk_hooks,
					       irq_check.work);

	mutex_lock(&hooks->lock);
	stk_kprobes_disable_unsafe(&hooks->kprobes);
	if (hooks->armed)
		queue_delayed_work(system_dfl_wq, &hooks->irq_check, 1);
	mutex_unlock(&hooks->lock);
}

int stk_hooks_arm(struct stk_capture *capture, struct netlink_ext_ack *extack)
{
	struct stk_hooks *hooks = capture->hooks;
	int err;

	mutex_lock(&hooks->lock);
	err = stk_hooks_arm_kernel(capture, extack);
	hooks->armed = !err;
	if (STK_ARCH_TRAP_ENABLES_IRQS && hooks->armed && stk_hooks_any(hooks))
		queue_delayed_work(system_dfl_wq, &hooks->irq_check, 0);
	mutex_unlock(&hooks->lock);
	if (!err && STK_HAS_MMAP_HOOK && capture->collector.spaces)
		err = stk_spaces_hook(capture->collector.spaces, extack) ?:
			      stk_hooks_need_kprobes(hooks, extack);
	if (err)
		return err;
	return stk_uprobes_arm(&hooks->uprobes, extack);
}

static void stk_hooks_remove_probes(void *data)
{
	struct stk_capture *capture = data;
	struct stk_hooks *hooks = capture->hooks;

	stk_uprobes_remove(&hooks->uprobes);
	capture->is_stuck |= !stk_kprobes_remove(&hooks->ended_kprobes);
	if (STK_HAS_MMAP_HOOK && capture->collector.spaces)
		capture->is_stuck |=
			!stk_spaces_unhook(capture->collector.spaces);
}

void stk_hooks_disarm(struct stk_capture *capture)
{
	struct stk_hooks *hooks = capture->hooks;
	struct stk_source *source;

	mutex_lock(&hooks->lock);
	hooks->armed = false;
	stk_patterns_destroy(&hooks->patterns);
	stk_offers_retire(hooks, NULL, true);
	list_splice_init(&hooks->kprobes, &hooks->ended_kprobes);
	capture->is_stuck |= hooks->is_stuck;
	mutex_unlock(&hooks->lock);

	if (STK_ARCH_TRAP_ENABLES_IRQS)
		cancel_delayed_work_sync(&hooks->irq_check);
	stk_delegate(stk_hooks_remove_probes, capture);

	mutex_lock(&hooks->lock);
	list_for_each_entry(source, &capture->sources, node) {
		capture->is_stuck |= !stk_ftrace_disarm(source->ftrace);
		source->ftrace = NULL;
	}
	mutex_unlock(&hooks->lock);
}
