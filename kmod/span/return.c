// SPDX-License-Identifier: GPL-2.0
/*
 * Ends the calls of a tree, and keeps their time off the CPU.
 *
 * A tree is built in its slot and goes to the ring in one piece when the root
 * returns. So trees never interleave, and an unwanted one costs no ring space.
 */

#include <linux/sched/task.h>
#include <linux/timekeeping.h>

#include "base/guard.h"
#include "span/tree.h"

static bool stk_tree_failed(const struct stk_slot *slot)
{
	u64 value = slot->root->retval;

	if (slot->root_flags & STK_HOOK_F_RESULT_INT)
		return (u32)value >= (u32)-MAX_ERRNO;
	if (slot->root_flags & STK_HOOK_F_RESULT_LONG)
		return value >= (u64)-MAX_ERRNO;
	return STK_RETVAL_FAILED(value);
}

static bool stk_tree_reject(const struct stk_tree_span *span,
			    enum stk_reject cause)
{
	stk_capture_reject(span->spans.capture, cause);
	return false;
}

/* The root's duration as it is shown; so far, if it is unfinished. */
static u64 stk_tree_duration(const struct stk_tree_span *span,
			     const struct stk_slot *slot)
{
	const struct stk_call *root = slot->root;
	s64 time = root->duration - root->off_cpu;
	u64 overhead = root->overhead;

	if (root->flags & STK_CALL_UNFINISHED) {
		time = (slot->switched_out ?: ktime_get_mono_fast_ns()) -
		       root->start - slot->off_cpu;
		overhead = (slot->overhead - root->overhead) >> STK_COST_SHIFT;
	}
	if (!span->raw_times)
		time -= overhead;
	return max_t(s64, time, 0);
}

static bool stk_tree_wanted(const struct stk_tree_span *span,
			    const struct stk_slot *slot)
{
	if (span->failing &&
	    (slot->root->flags & STK_CALL_UNFINISHED ? !span->slower_than :
						       !stk_tree_failed(slot)))
		return stk_tree_reject(span, STK_REJECT_SUCCEEDED);
	return !span->slower_than ||
	       stk_tree_duration(span, slot) >= span->slower_than ||
	       stk_tree_reject(span, STK_REJECT_FAST);
}

/* The parts that follow a tree. */
struct stk_tree_values {
	void *start;
	u32 size;
};

/* Runs the root's programs. False if the tree is not wanted, and has been counted. */
static noinline bool stk_tree_take_values(struct stk_tree_span *span,
					  struct stk_slot *slot,
					  const struct stk_guard *guard,
					  struct pt_regs *regs,
					  struct stk_tree_values *values)
{
	const struct stk_source *source = slot->source;
	/* Without a return, a program finds no registers. */
	const struct stk_origin origin = { regs ? STK_AT_RETURN : STK_AT_CALL,
					   slot->root->address, .regs = regs,
					   .saved = slot->saved };
	struct stk_run run = { &origin, source->capture->collector.ns };

	values->start = stk_collect_scratch(source->capture, guard);
	if (!values->start)
		return false;
	run.out = values->start;
	slot->saved->duration = stk_tree_duration(span, slot);
	if (source->filter.needs_return &&
	    !stk_values_run(&source->filter, guard, &run))
		return stk_tree_reject(span, STK_REJECT_FILTER);
	stk_values_put(source, guard, &run);
	values->size = run.out - values->start;
	return true;
}

static __always_inline void stk_tree_copy(struct stk_sink_write *write,
					  struct stk_chunk *chunk)
{
	for (; chunk; chunk = chunk->next)
		stk_ring_copy(write->ring, &write->pos, stk_chunk_data(chunk),
			      chunk->free - stk_chunk_data(chunk));
}

static noinline void stk_tree_count_lacks(struct stk_tree_span *span,
					  unsigned long lacks)
{
	/* The kernel counts those. */
	lacks &= ~BIT(STK_LOSS_RETURNS);
	for (; lacks; lacks &= lacks - 1)
		stk_capture_lose(span->spans.capture, __ffs(lacks), 1);
}

static void stk_tree_deliver(struct stk_tree_span *span, struct stk_slot *slot,
			     const struct stk_tree_values *values, u16 flags)
{
	const struct stk_header notes = { STK_PART_NOTES, 0,
					  sizeof(notes) + slot->notes_size };
	u32 size = slot->size + (slot->notes ? sizeof(notes) : 0) +
		   values->size;
	struct stk_event *event = stk_chunk_data(&slot->first);
	struct stk_capture *capture = span->spans.capture;
	struct stk_header *tree = &slot->tree->header;
	struct stk_sink_write write;

	if (!stk_sink_begin(capture, &write, size, 1))
		return;
	event->header.size = size;
	event->time = slot->root->start;
	*tree = (struct stk_header){
		STK_PART_TREE, flags, slot->size - slot->notes_size - tree->size
	};
	stk_tree_copy(&write, &slot->first);
	if (unlikely(slot->notes)) {
		stk_ring_copy(write.ring, &write.pos, &notes, sizeof(notes));
		stk_tree_copy(&write, slot->notes);
	}
	if (unlikely(values->size))
		stk_ring_copy(write.ring, &write.pos, values->start,
			      values->size);
	stk_sink_end(capture, &write);

	if (unlikely(slot->lost))
		stk_capture_lose(capture, STK_LOSS_CALLS, slot->lost);
	if (unlikely(slot->lacks))
		stk_tree_count_lacks(span, slot->lacks);
}

void stk_tree_finish(struct stk_tree_span *span, struct stk_slot *slot,
		     const struct stk_guard *guard, struct pt_regs *regs,
		     u16 flags)
{
	struct stk_tree_values values = {};

	if (unlikely(span->seen) && !READ_ONCE(span->seen->over))
		stk_seen_sites_add_tree(span->seen, slot);

	if (unlikely(slot->generation & 1 ||
		     slot->generation != READ_ONCE(span->generation)))
		stk_capture_lose(span->spans.capture, STK_LOSS_NARROWING, 1);
	else if (stk_tree_wanted(span, slot) &&
		 (likely(!slot->source) ||
		  stk_tree_take_values(span, slot, guard, regs, &values)))
		stk_tree_deliver(span, slot, &values, flags);
	stk_slot_close(&span->slots, slot);
}

/* It takes a copy, so that the guard of every other return stays in registers. */
static noinline void stk_call_end_root(const struct stk_frame *frame,
				       struct stk_guard guard,
				       struct pt_regs *regs)
{
	stk_tree_finish(frame->span, frame->slot, &guard, regs, 0);
	/* Never the last reference: the task is running. */
	put_task_struct(current);
}

static __always_inline void stk_call_pop(const struct stk_frame *frame,
					 const struct stk_guard *guard,
					 struct pt_regs *regs)
{
	s64 duration = ktime_get_mono_fast_ns() - frame->call->start;
	struct stk_slot *slot = frame->slot;
	struct stk_call *call = frame->call;

	/* The lockless clock can step back a little while it is adjusted. */
	call->duration = max_t(s64, duration, 0);
	call->off_cpu = slot->off_cpu - call->off_cpu;
	call->retval = (long)regs_return_value(regs);
	call->overhead =
		(slot->overhead - call->overhead + frame->span->cost.inside) >>
		STK_COST_SHIFT;
	call->cpu_out = raw_smp_processor_id();
	call->flags = 0;

	slot->overhead += frame->cost;
	slot->top = frame->parent;
	slot->blind = false;
	if (unlikely(!slot->top))
		stk_call_end_root(frame, *guard, regs);
}

static noinline void stk_call_unhide(const struct stk_frame *frame)
{
	enum stk_context context;

	if (frame->kind == STK_HOOK_EXCLUDE) {
		frame->slot->excluded--;
		return;
	}
	for (context = STK_IN_TASK; context < STK_IN_NMI; context++) {
		if (frame->interrupted[context])
			frame->interrupted[context]->interrupted--;
	}
}

int stk_tree_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	const struct stk_frame *frame = (struct stk_frame *)ri->data;
	struct stk_guard guard;

	if (unlikely(!frame->span) || !stk_guard_enter(&guard))
		return 0;
	/* Once the capture has stopped, the slot is no longer the task's. */
	if (likely(stk_capture_live(frame->span->spans.capture))) {
		if (likely(frame->kind == STK_HOOK_CHILD))
			stk_call_pop(frame, &guard, regs);
		else
			stk_call_unhide(frame);
	}
	stk_guard_exit(&guard);
	return 0;
}

void stk_tree_time_switch(struct stk_tree_span *span, struct task_struct *prev,
			  struct task_struct *next)
{
	enum stk_context context;
	struct stk_guard guard;

	if (!stk_guard_enter(&guard))
		return;
	/* A softirq can be preempted too, on PREEMPT_RT. */
	for (context = STK_IN_TASK;
	     context < STK_IN_HARDIRQ && stk_capture_live(span->spans.capture);
	     context++) {
		struct stk_slot *out = stk_slot_find(&span->slots, prev,
						     context);
		struct stk_slot *in = stk_slot_find(&span->slots, next,
						    context);
		u64 now = out || in ? ktime_get_mono_fast_ns() : 0;

		if (out)
			out->switched_out = now;
		if (in && in->switched_out) {
			in->off_cpu += max_t(s64, now - in->switched_out, 0);
			in->switched_out = 0;
		}
	}
	stk_guard_exit(&guard);
}

void stk_tree_switch(void *data, STK_SCHED_SWITCH_ARGS(prev, next))
{
	stk_tree_time_switch(data, prev, next);
}
