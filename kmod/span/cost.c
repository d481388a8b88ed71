// SPDX-License-Identifier: GPL-2.0
/*
 * Measures what the hooks add to a call, so that it can be taken off durations.
 *
 * Functions of our own are called as children of a made-up root, through the very
 * handlers that will time the real ones, and again with no hook. A measurement finds
 * what the known costs leave over, so it can be repeated when the hooks have changed.
 */

#include <linux/sched/task.h>
#include <linux/sort.h>
#include <linux/timekeeping.h>

#include "base/guard.h"
#include "source/dummy.h"
#include "span/tree.h"

/* A round keeps interrupts off, and its calls fit one chunk. */
#define STK_COST_CALLS 16
#define STK_COST_ROUNDS 15
#define STK_COST_OUTLIERS 3 /* the rounds that are left out at each end */
#define STK_COST_DEPTH 3 /* the root, a child and its tail call */
#define STK_GAUGE_CALLS 4 /* in a round; few, since the gauge is read often */

/* All in 1/2^STK_COST_SHIFT ns, for one call. */
struct stk_samples {
	s32 total[STK_COST_ROUNDS]; /* as the caller sees it */
	s32 recorded[STK_COST_ROUNDS]; /* as the tree has it */
};

/* What stk_dummy() is without an ftrace site. */
noinline long stk_cost_plain(long value)
{
	OPTIMIZER_HIDE_VAR(value);
	barrier();
	return value;
}

static s32 stk_cost_per_call(s64 ns)
{
	return clamp_t(s64, ns * (BIT(STK_COST_SHIFT) / STK_COST_CALLS),
		       S32_MIN, S32_MAX);
}

/* With interrupts off. */
static void stk_cost_forget_calls(struct stk_tree_span *span,
				  struct stk_slot *slot)
{
	slot->first.free = slot->root + 1;
	stk_slot_drop_notes(&span->slots, slot);
	slot->size = 0;
	slot->blind = false;
}

long stk_cost_call(struct stk_tree_span *span, struct stk_slot *slot,
		   long (*function)(long))
{
	long result;

	local_irq_disable();
	stk_cost_forget_calls(span, slot);
	stk_slot_show(slot);
	result = function(0);
	stk_slot_hide(slot);
	local_irq_enable();
	return result;
}

static noinline void stk_cost_round(struct stk_tree_span *span,
				    struct stk_slot *slot,
				    long (*function)(long),
				    struct stk_samples *samples, int round)
{
	const struct stk_call *call = slot->root + 1;
	u64 start, overhead, recorded = 0;
	int i;

	OPTIMIZER_HIDE_VAR(function);
	local_irq_disable();
	stk_cost_forget_calls(span, slot);
	start = ktime_get_mono_fast_ns();
	overhead = slot->overhead;
	stk_slot_show(slot);
	for (i = 0; i < STK_COST_CALLS; i++) {
		function(i);
		/* A small ring allows no tree as large as a round. */
		slot->size = 0;
	}
	stk_slot_hide(slot);
	overhead = slot->overhead - overhead;
	samples->total[round] =
		stk_cost_per_call(ktime_get_mono_fast_ns() - start);
	local_irq_enable();

	/* What the handlers already know of, such as hooks on the return path. */
	samples->total[round] -= div_u64(overhead, STK_COST_CALLS);
	for (; (void *)call < slot->first.free; call++)
		recorded += call->duration - call->overhead;
	samples->recorded[round] = stk_cost_per_call(recorded);
}

static int stk_cost_compare(const void *left, const void *right)
{
	s32 a = *(const s32 *)left, b = *(const s32 *)right;

	return (a > b) - (a < b);
}

/* Unlike a median, a trimmed mean can lie between two ticks of a coarse clock. */
static s32 stk_cost_mean(s32 *values)
{
	s64 sum = 0;
	int i;

	sort(values, STK_COST_ROUNDS, sizeof(*values), stk_cost_compare, NULL);
	for (i = STK_COST_OUTLIERS; i < STK_COST_ROUNDS - STK_COST_OUTLIERS;
	     i++)
		sum += values[i];
	return div_s64(sum, STK_COST_ROUNDS - 2 * STK_COST_OUTLIERS);
}

s32 stk_cost_measure(struct stk_tree_span *span, struct stk_slot *slot,
		     long (*function)(long), s32 *recorded)
{
	struct stk_samples samples;
	int round;

	for (round = 0; round < STK_COST_ROUNDS; round++)
		stk_cost_round(span, slot, function, &samples, round);
	if (recorded)
		*recorded = stk_cost_mean(samples.recorded);
	return stk_cost_mean(samples.total);
}

static noinline void stk_cost_guard(void)
{
	struct stk_guard guard;

	if (stk_guard_enter(&guard))
		stk_guard_exit(&guard);
}

static s64 stk_cost_time_guards(void)
{
	u64 start = ktime_get_mono_fast_ns();
	int i;

	for (i = 0; i < STK_COST_CALLS; i++)
		stk_cost_guard();
	return ktime_get_mono_fast_ns() - start;
}

/* Rounds have interrupts off. Most calls have them on, and each handler then enables them again. */
static u32 stk_cost_of_enabling(void)
{
	s32 samples[STK_COST_ROUNDS];
	int round;

	for (round = 0; round < STK_COST_ROUNDS; round++) {
		s64 more = stk_cost_time_guards();

		local_irq_disable();
		more -= stk_cost_time_guards();
		local_irq_enable();
		samples[round] = stk_cost_per_call(more);
	}
	return max(stk_cost_mean(samples), 0);
}

/*
 * Where ftrace goes through its list of ops, it looks each site up in their hashes, and one chain
 * is longer than another. So this is the mean of several sites.
 */
static s32 stk_cost_of_untimed(struct stk_tree_span *span,
			       struct stk_slot *slot)
{
	s32 mean = -stk_cost_measure(span, slot, stk_cost_plain, NULL);
	int i;

	slot->root->depth = slot->max_depth;
	for (i = 0; i < STK_DUMMY_TWINS; i++)
		mean += stk_cost_measure(span, slot, stk_dummy_twins[i], NULL) /
			STK_DUMMY_TWINS;
	return mean;
}

/* The same site is measured both ways, so that the lookup of that one drops out. */
static s32 stk_cost_of_timed(struct stk_tree_span *span, struct stk_slot *slot,
			     long (*function)(long), s32 *inside)
{
	s32 untimed;

	slot->root->depth = slot->max_depth;
	untimed = stk_cost_measure(span, slot, function, NULL);
	slot->root->depth = 0;
	return stk_cost_measure(span, slot, function, inside) - untimed;
}

/* Fails if other trees left no room for the calls. */
static int stk_cost_measure_all(struct stk_tree_span *span,
				struct stk_slot *slot)
{
	struct stk_cost *cost = &span->cost;
	s32 enabling = stk_cost_of_enabling();
	/* Each handler enables interrupts, and so does an objpool as it takes an instance back. */
	s32 enablings = (2 + STK_HAS_OBJPOOL) * enabling;
	s32 timed, tail, inside;
	u32 old_tail = cost->tail;

	/* First, because handlers add it for the hooks on a timed call's way back. */
	stk_cost_correct(&cost->untimed, stk_cost_of_untimed(span, slot));
	timed = stk_cost_of_timed(span, slot, stk_dummy, &inside);
	/* Afresh, since in a build without tail calls no measurement would keep it in bounds. */
	WRITE_ONCE(cost->tail, cost->timed);
	tail = stk_cost_of_timed(span, slot, stk_dummy_tail, NULL) - timed;
	stk_cost_correct(&cost->untimed, enabling);
	if (slot->lost) {
		WRITE_ONCE(cost->tail, old_tail);
		return -ENOMEM;
	}

	/* On ARM only the saved lr is replaced, and a tail call is the first to see that. */
	if (!span->trampoline)
		span->trampoline = stk_cost_call(span, slot, stk_dummy_tail);
	stk_cost_correct(&cost->timed, timed + enablings);
	stk_cost_correct(&cost->tail, tail + enablings);
	/* The function itself is next to nothing. */
	stk_cost_correct(&cost->inside, inside + enabling);
	return 0;
}

int stk_cost_measure_span(struct stk_tree_span *span)
{
	struct stk_guard guard;
	struct stk_slot *slot;
	int err = 0;

	if (!stk_guard_enter(&guard))
		return -EBUSY;
	slot = stk_slot_open(&span->slots, STK_IN_TASK);
	if (slot) {
		slot->root = stk_slot_extend(&span->slots, slot,
					     sizeof(*slot->root));
		*slot->root = (struct stk_call){};
		slot->top = slot->root;
		slot->max_depth = STK_COST_DEPTH;
		/* It is shown with interrupts off, so all else that the task does is traced as usual. */
		stk_slot_hide(slot);
	}
	stk_guard_exit(&guard);
	if (!slot)
		return -ENOMEM;

	if (STK_HAS_FTRACE && span->shared_kretprobe)
		err = stk_cost_measure_all(span, slot);
	else
		stk_probe_cost_measure(span, slot);
	if (STK_READS_CODE && span->has_steps)
		stk_steps_measure(span, slot);

	if (stk_guard_enter(&guard)) {
		stk_slot_close(&span->slots, slot);
		stk_guard_exit(&guard);
		put_task_struct(current);
	}
	return err;
}

u32 stk_cost_read_gauge(void)
{
	s32 samples[STK_COST_ROUNDS];
	int round, i;

	for (round = 0; round < STK_COST_ROUNDS; round++) {
		u64 start = ktime_get_mono_fast_ns(), end = start;

		/* Handlers read the clock, and a tracer can have hooked what that calls. */
		for (i = 0; i < STK_GAUGE_CALLS; i++) {
			stk_dummy_gauge(i);
			end = ktime_get_mono_fast_ns();
		}
		samples[round] = stk_cost_per_call(
			(end - start) * (STK_COST_CALLS / STK_GAUGE_CALLS));
	}
	return max(stk_cost_mean(samples), 0);
}
