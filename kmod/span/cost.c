// SPDX-License-Identifier: GPL-2.0
/*
 * Measures what the hooks add to a call, so that it can be taken off durations.
 *
 * Functions of our own are called as children of a made-up root, through the very
 * handlers that will time the real ones, and again with no hook.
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

/* All in 1/2^STK_COST_SHIFT ns, for one call. */
struct stk_samples {
	s32 total[STK_COST_ROUNDS]; /* as the caller sees it */
	s32 recorded[STK_COST_ROUNDS]; /* as the tree has it */
};

/* The twins of source/dummy.c's functions, with no ftrace site. */
noinline long stk_cost_plain(long value)
{
	OPTIMIZER_HIDE_VAR(value);
	barrier();
	return value;
}

static noinline long stk_cost_plain_tail(long value)
{
	return stk_cost_plain(value);
}

static s32 stk_cost_per_call(s64 ns)
{
	return clamp_t(s64, ns * (BIT(STK_COST_SHIFT) / STK_COST_CALLS),
		       S32_MIN, S32_MAX);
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
	/* The slot is deaf between rounds, and forgets the calls of the last. */
	slot->first.free = slot->root + 1;
	stk_slot_drop_notes(&span->slots, slot);
	slot->size = 0;
	slot->blind = false;
	start = ktime_get_mono_fast_ns();
	overhead = slot->overhead;
	slot->excluded = 0;
	for (i = 0; i < STK_COST_CALLS; i++)
		function(i);
	slot->excluded = 1;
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

static s32 stk_cost_median(s32 *values)
{
	sort(values, STK_COST_ROUNDS, sizeof(*values), stk_cost_compare, NULL);
	return values[STK_COST_ROUNDS / 2];
}

s32 stk_cost_measure(struct stk_tree_span *span, struct stk_slot *slot,
		     long (*function)(long), s32 *recorded)
{
	struct stk_samples samples;
	int round;

	for (round = 0; round < STK_COST_ROUNDS; round++)
		stk_cost_round(span, slot, function, &samples, round);
	if (recorded)
		*recorded = stk_cost_median(samples.recorded);
	return stk_cost_median(samples.total);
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
	return max(stk_cost_median(samples), 0);
}

static void stk_cost_measure_all(struct stk_tree_span *span,
				 struct stk_slot *slot)
{
	s32 plain = stk_cost_measure(span, slot, stk_cost_plain, NULL);
	s32 plain_tail = stk_cost_measure(span, slot, stk_cost_plain_tail,
					  NULL);
	u32 enabling = stk_cost_of_enabling();
	/* Each handler enables interrupts, and so does an objpool as it takes an instance back. */
	u32 enablings = (2 + STK_HAS_OBJPOOL) * enabling;
	s32 timed, tail, inside;

	/* The costs are 0 until they are known, so handlers add only this one. */
	span->max_depth = 1;
	span->cost.untimed =
		max(stk_cost_measure(span, slot, stk_dummy, NULL) - plain, 0);

	span->max_depth = 3;
	timed = stk_cost_measure(span, slot, stk_dummy, &inside) - plain;
	tail = stk_cost_measure(span, slot, stk_dummy_tail, NULL) - plain_tail -
	       timed;
	local_irq_disable();
	slot->excluded = 0;
	span->trampoline = stk_dummy_caller();
	slot->excluded = 1;
	local_irq_enable();

	span->cost.untimed += enabling;
	span->cost.timed = max(timed, 0) + enablings;
	span->cost.tail = max(tail, 0) + enablings;
	/* The function itself is next to nothing. */
	span->cost.inside = max(inside, 0) + enabling;
}

int stk_cost_calibrate(struct stk_tree_span *span)
{
	u32 max_depth = span->max_depth;
	struct stk_slot *slot = NULL;
	struct stk_guard guard;

	if (!stk_guard_enter(&guard))
		return -EBUSY;
	/* A worker may be in a tree of its own, which would get the calls. */
	if (!stk_slot_find(&span->slots, current, STK_IN_TASK))
		slot = stk_slot_open(&span->slots, STK_IN_TASK);
	if (slot) {
		slot->root = stk_slot_extend(&span->slots, slot,
					     sizeof(*slot->root));
		*slot->root = (struct stk_call){};
		slot->top = slot->root;
		slot->excluded = 1;
	}
	stk_guard_exit(&guard);
	if (!slot)
		return -ENOMEM;

	if (span->shared_kretprobe)
		stk_cost_measure_all(span, slot);
	else
		stk_probe_cost_measure(span, slot);
	if (STK_READS_CODE && span->has_steps)
		stk_steps_measure(span, slot);
	WRITE_ONCE(span->max_depth, max_depth);

	if (stk_guard_enter(&guard)) {
		stk_slot_close(&span->slots, slot);
		stk_guard_exit(&guard);
		put_task_struct(current);
	}
	return 0;
}
