// SPDX-License-Identifier: GPL-2.0
/*
 * Decides when a capture measures the cost of its hooks, and keeps captures apart while they do.
 *
 * All measure on the same functions, where another's hook would pass for a part of the cost. So
 * only the one that measured last, the owner, has those hooked.
 *
 * Other tracers make hooks dearer too, and the kernel tells nobody when one ends. So a capture
 * keeps reading a gauge, and measures again when that falls. It does not follow a rise: a worker
 * often finds a CPU that is idle and slow, and to subtract too little is the lesser harm. A capture
 * that starts hooks the gauge too, which could hide a fall, so then the others measure again.
 */

#include "base/guard.h"
#include "core/delegate.h"
#include "source/accepted.h"
#include "source/ftrace.h"
#include "source/kprobe.h"
#include "span/tree.h"

/* Changes of the gauge that are more than noise, as fractions of a timed call's cost. */
#define STK_GAUGE_FALL 32
#define STK_GAUGE_RISE 8

/* The checks to skip after a measurement, which limits the work that a coarse clock can cause. */
#define STK_GAUGE_PAUSE 8

/* It comes before the lock of any capture's hooks. */
static DEFINE_MUTEX(stk_cost_mutex);
static struct stk_tree_span *stk_cost_owner;
/* Goes up whenever a capture has started or narrowed. */
static unsigned int stk_cost_generation;

static int stk_cost_hook(struct stk_tree_span *span,
			 struct netlink_ext_ack *extack)
{
	struct stk_span_source *spans = &span->spans;
	struct stk_hooks *hooks = spans->capture->hooks;
	int err = 0;

	mutex_lock(&hooks->lock);
	if (!span->shared_kretprobe)
		err = stk_probe_cost_add(span, extack);
	else if (STK_HAS_FTRACE && spans->own_ftrace && !spans->hooks_all)
		err = stk_ftrace_hook_own(spans->own_ftrace, true);
	if (!err && STK_READS_CODE && span->has_steps)
		err = stk_steps_add_own(span, extack);
	if (!err)
		err = stk_kprobes_arm(&hooks->kprobes, true, extack);
	mutex_unlock(&hooks->lock);

	if (!err && !span->shared_kretprobe)
		stk_probe_cost_settle();
	return err;
}

/* Even a disabled kprobe would make another at its address dearer. */
static void stk_cost_remove_hooks(void *data)
{
	struct stk_span_source *spans = data;
	struct stk_hooks *hooks = spans->capture->hooks;

	hooks->is_stuck |= !stk_kprobes_remove_own(&hooks->kprobes);
	if (STK_HAS_FTRACE && spans->own_ftrace && !spans->hooks_all)
		stk_ftrace_hook_own(spans->own_ftrace, false);
}

static void stk_cost_unhook(struct stk_tree_span *span)
{
	struct stk_hooks *hooks = span->spans.capture->hooks;

	mutex_lock(&hooks->lock);
	stk_delegate(stk_cost_remove_hooks, &span->spans);
	mutex_unlock(&hooks->lock);
}

static bool stk_cost_hooks_are_off(const struct stk_tree_span *span)
{
	return (span->spans.own_ftrace ||
		IS_ENABLED(CONFIG_KPROBES_ON_FTRACE)) &&
	       stk_ftrace_went_off();
}

static int stk_cost_take_over(struct stk_tree_span *span,
			      struct netlink_ext_ack *extack)
{
	int err;

	if (stk_cost_owner == span)
		return 0;
	/* A site that loses its hook while ftrace is off keeps a flag; see stk_ftrace_check_on(). */
	if (stk_cost_owner && stk_cost_hooks_are_off(stk_cost_owner))
		return stk_refuse(extack, -EBUSY, STK_FTRACE_IS_OFF);
	if (stk_cost_owner)
		stk_cost_unhook(stk_cost_owner);
	/* Pairs with stk_cost_disown(). */
	smp_store_release(&stk_cost_owner, span);
	err = stk_cost_hook(span, extack);
	if (err) {
		stk_cost_unhook(span);
		WRITE_ONCE(stk_cost_owner, NULL);
	}
	return err;
}

int stk_cost_lock(struct stk_tree_span *span, struct netlink_ext_ack *extack)
{
	int err = mutex_lock_killable(&stk_cost_mutex);

	if (err)
		return err;
	err = stk_cost_take_over(span, extack);
	if (err)
		mutex_unlock(&stk_cost_mutex);
	return err;
}

void stk_cost_unlock(void)
{
	mutex_unlock(&stk_cost_mutex);
}

void stk_cost_disown(struct stk_tree_span *span)
{
	/* The lock's holder can be slow. This pairs with stk_cost_take_over(). */
	if (smp_load_acquire(&stk_cost_owner) != span)
		return;
	mutex_lock(&stk_cost_mutex);
	if (stk_cost_owner == span) {
		/* Unlike ftrace's hooks, kprobes go in batches, and could outlast the gauge's. */
		if (!span->shared_kretprobe || span->has_steps)
			stk_cost_unhook(span);
		WRITE_ONCE(stk_cost_owner, NULL);
	}
	mutex_unlock(&stk_cost_mutex);
}

/* The task may be in a tree of this capture, which must not get our calls. Returns its slot. */
static struct stk_slot *stk_cost_leave_tree(struct stk_tree_span *span)
{
	struct stk_guard guard;
	struct stk_slot *slot;

	if (!stk_guard_enter(&guard))
		return NULL;
	slot = stk_slot_find(&span->slots, current, STK_IN_TASK);
	if (slot)
		stk_slot_hide(slot);
	stk_guard_exit(&guard);
	return slot;
}

static int stk_cost_renew(struct stk_tree_span *span)
{
	struct stk_slot *tree = stk_cost_leave_tree(span);
	u32 before = stk_cost_read_gauge();
	int err = stk_cost_measure_span(span);
	u32 after = stk_cost_read_gauge();

	if (tree)
		stk_slot_show(tree);
	span->gauge_was_in_tree = tree;
	span->cost_generation = stk_cost_generation;
	/* A tracer that began meanwhile is in the costs, so its end must show as a fall. */
	span->gauge = after > before + span->cost.timed / STK_GAUGE_RISE ?
			      after :
			      before;
	WRITE_ONCE(span->cost_is_stale, err || stk_cost_hooks_are_off(span));
	return err;
}

int stk_cost_calibrate(struct stk_tree_span *span)
{
	struct netlink_ext_ack unheard = {};
	int err = stk_cost_lock(span, &unheard);

	if (err) {
		WRITE_ONCE(span->cost_is_stale, true);
		return err;
	}
	stk_cost_generation++;
	err = stk_cost_renew(span);
	stk_cost_unlock();
	return err;
}

static bool stk_cost_may_have_fallen(struct stk_tree_span *span)
{
	struct stk_slot *tree = stk_cost_leave_tree(span);
	u32 gauge = stk_cost_read_gauge();

	if (tree)
		stk_slot_show(tree);
	/* Even a hidden slot keeps the handler off its shortest path, which would hide a fall. */
	if (tree && !span->gauge_was_in_tree)
		return true;
	return gauge + span->cost.timed / STK_GAUGE_FALL < span->gauge;
}

void stk_cost_check(struct stk_tree_span *span)
{
	struct netlink_ext_ack unheard = {};
	bool is_due;

	if (span->gauge_pause) {
		span->gauge_pause--;
		return;
	}
	/* Pairs with stk_span_open(), which comes after the first measurement. */
	if (!smp_load_acquire(&span->spans.open) ||
	    !mutex_trylock(&stk_cost_mutex))
		return;
	is_due = READ_ONCE(span->cost_is_stale) ||
		 span->cost_generation != stk_cost_generation ||
		 stk_cost_may_have_fallen(span);
	/* The gauge also falls when ftrace is switched off, and then no handler runs. */
	if (is_due && !stk_cost_hooks_are_off(span)) {
		if (stk_cost_take_over(span, &unheard))
			WRITE_ONCE(span->cost_is_stale, true);
		else
			stk_cost_renew(span);
		span->gauge_pause = STK_GAUGE_PAUSE;
	}
	mutex_unlock(&stk_cost_mutex);
}
