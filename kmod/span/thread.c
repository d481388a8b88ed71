// SPDX-License-Identifier: GPL-2.0
/*
 * One thread's phases in the span of sleeps, and the measures that they end in.
 *
 * Every change of phase ends one measure and begins the next at the same reading of the
 * clock, so a thread's measures add up to its time in the capture.
 */

#include "core/comm.h"
#include "span/thread.h"

bool stk_thread_follow(struct stk_sleep *sleep, struct stk_held *held,
		       struct task_struct *task)
{
	const struct stk_collector *collector =
		&sleep->spans.capture->collector;

	held->thread = stk_opens_add(&sleep->threads, held->bucket, 0,
				     (unsigned long)task);
	if (!held->thread) {
		stk_capture_lose(sleep->spans.capture, STK_LOSS_OPEN_SPANS, 1);
		return false;
	}
	stk_collect_who(&held->thread->who, task, collector->what,
			collector->ns);
	if (sleep->delays)
		held->thread->queued->last.cpu = task_cpu(task);
	return true;
}

void stk_thread_rename(const struct stk_sleep *sleep, struct stk_thread *thread)
{
	struct stk_comm comm = stk_comm_read(current->comm);

	if (sleep->spans.capture->collector.what & STK_COLLECT_COMM)
		__builtin_memcpy(thread->who.comm, &comm, sizeof(comm));
}

static void stk_thread_measure(struct stk_sleep *sleep,
			       const struct stk_thread *thread, u32 kind,
			       u64 total, u16 flags)
{
	const struct stk_span span = {
		.header.flags = flags,
		.kind = kind,
		.site = thread->stack_id,
		.waker = thread->waker,
		.total = total,
	};

	if (total || span.site || span.waker)
		stk_sink_measure(sleep->spans.capture, &span,
				 span.site ? NULL : &thread->who);
}

static void stk_thread_turn_delays(struct stk_sleep *sleep,
				   struct stk_thread *thread, u32 phase,
				   u64 time)
{
	struct stk_queued *queued = thread->queued;

	if (thread->phase == STK_SPAN_RUNNING)
		queued->run_time += time;
	else if (thread->phase == STK_SPAN_WAITING)
		stk_delays_end(sleep->delays, queued, thread->since, time);
	if (phase == STK_SPAN_WAITING)
		stk_delays_begin(queued);
}

void stk_thread_turn(struct stk_sleep *sleep, struct stk_thread *thread,
		     u32 phase, u64 now)
{
	/* The clocks of two CPUs can disagree a little. */
	u64 time = now > thread->since ? now - thread->since : 0;
	/* A thread that has been woken waits with the stack that it slept with. */
	bool goes_on = sleep->wall && phase == STK_SPAN_WAITING;

	if (sleep->delays) {
		stk_thread_turn_delays(sleep, thread, phase, time);
	} else if (thread->phase == STK_SPAN_ASLEEP ||
		   (thread->phase == STK_SPAN_WAITING && sleep->wall)) {
		stk_thread_measure(sleep, thread, thread->phase, time,
				   thread->flags |
					   (goes_on ? 0 : STK_SPAN_LAST));
		thread->waker = 0;
		thread->flags = 0;
		if (!goes_on)
			thread->stack_id = 0;
	} else if (thread->phase == STK_SPAN_RUNNING) {
		thread->ran += time;
	}
	thread->phase = phase;
	thread->since = now;
}

void stk_thread_end(struct stk_sleep *sleep, struct stk_thread *thread, u64 now)
{
	stk_thread_turn(sleep, thread, STK_NO_PHASE, now);
	if (sleep->delays)
		stk_delays_put(sleep->delays, thread->queued, &thread->who,
			       now);
	else
		stk_thread_measure(sleep, thread, STK_SPAN_RUNNING,
				   sleep->wall ? thread->ran : 0, 0);
}

void stk_thread_drop(struct stk_sleep *sleep, struct stk_held *held, u64 now)
{
	if (!held->thread)
		return;
	stk_thread_end(sleep, held->thread, now);
	stk_opens_remove(&sleep->threads, held->bucket, &held->thread->open);
}

u64 stk_thread_put_stack(struct stk_sleep *sleep, struct stk_event *event,
			 u16 flags)
{
	const struct stk_span span = { .header.flags = flags,
				       .kind = STK_SPAN_SITE };

	return event ? stk_sink_sum(sleep->spans.capture, event, &span) : 0;
}

void stk_thread_forget_waker(struct stk_sleep *sleep, struct stk_thread *thread)
{
	const struct stk_span span = { .kind = STK_SPAN_ASLEEP,
				       .waker = thread->waker };

	if (span.waker)
		stk_sink_measure(sleep->spans.capture, &span, NULL);
	thread->waker = 0;
}
