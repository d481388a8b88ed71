// SPDX-License-Identifier: GPL-2.0
/*
 * The span that follows each thread from running to asleep, waiting and running again.
 *
 * The scheduler reports a thread's switches and wake-ups under the lock of its run queue,
 * and so in order.
 */

#include "base/task_state.h"
#include "span/seed_sleepers.h"
#include "span/thread.h"

/* If not, it was never followed. A thread's own id can change, by exec. */
static __always_inline bool stk_sleep_concerns(const struct stk_sleep *sleep,
					       struct task_struct *task)
{
	const struct stk_filter *filter = &sleep->spans.capture->filter;

	return task->pid && (!filter->any || stk_filter_process(filter, task));
}

static __always_inline bool stk_sleep_wants(const struct stk_sleep *sleep,
					    struct task_struct *task)
{
	return stk_filter_pass(&sleep->spans.capture->filter, task,
			       task_cpu(task), false);
}

static void stk_sleep_leave(struct stk_sleep *sleep,
			    const struct stk_guard *guard,
			    const struct stk_origin *origin, bool preempted,
			    u64 now)
{
	bool asleep = !preempted && !task_is_running(current);
	bool wanted = !stk_task_dead(current) &&
		      stk_sleep_wants(sleep, current);
	struct stk_event *event = NULL;
	struct stk_held held;

	/* Not under our lock: the unwinder may take one. */
	if (wanted && (asleep || sleep->wall) && !sleep->delays)
		event = stk_collect_event(sleep->spans.capture, guard, origin);

	held = stk_thread_hold(sleep, current);
	if (held.thread)
		stk_thread_rename(sleep, held.thread);
	if (!wanted) {
		stk_thread_drop(sleep, &held, now);
	} else if (held.thread || stk_thread_follow(sleep, &held, current)) {
		/* Its switch in goes unseen on a CPU that is coming or going. */
		if (unlikely(held.thread->phase != STK_SPAN_RUNNING))
			stk_thread_turn(sleep, held.thread, STK_SPAN_RUNNING,
					now);
		stk_thread_turn(sleep, held.thread,
				asleep ? STK_SPAN_ASLEEP : STK_SPAN_WAITING,
				now);
		if (!sleep->delays)
			held.thread->stack_id = stk_thread_put_stack(sleep,
								     event, 0);
		else if (stk_delays_due(held.thread->queued, now))
			stk_delays_put(sleep->delays, held.thread->queued,
				       &held.thread->who, now);
	}
	stk_opens_unlock(held.bucket);
}

static void stk_sleep_arrive(struct stk_sleep *sleep, struct task_struct *task,
			     u64 now)
{
	bool wanted = stk_sleep_wants(sleep, task);
	struct stk_held held = stk_thread_hold(sleep, task);

	if (!wanted) {
		stk_thread_drop(sleep, &held, now);
	} else if (held.thread ||
		   (sleep->wall && stk_thread_follow(sleep, &held, task))) {
		/* If its switch out went unseen, that time was not spent running. */
		if (unlikely(held.thread->phase == STK_SPAN_RUNNING))
			held.thread->phase = STK_NO_PHASE;
		if (sleep->delays && now)
			held.thread->queued->switches++;
		stk_thread_turn(sleep, held.thread, STK_SPAN_RUNNING, now);
	}
	stk_opens_unlock(held.bucket);
}

static void stk_sleep_switch(void *data, STK_SCHED_SWITCH_ARGS(prev, next))
{
	const struct stk_origin origin = { STK_AT_CALL, .caller = _RET_IP_ };
	struct stk_sleep *sleep = data;
	struct stk_guard guard;
	bool leaves, arrives;

	if (!stk_guard_enter(&guard))
		return;
	leaves = stk_sleep_concerns(sleep, prev);
	arrives = stk_sleep_concerns(sleep, next);
	if ((leaves || arrives || sleep->delays) &&
	    stk_capture_admit(sleep->spans.capture)) {
		u64 now = stk_span_now(&sleep->spans);

		if (sleep->delays)
			stk_delays_switch(sleep->delays, next, now);
		if (leaves)
			stk_sleep_leave(sleep, &guard, &origin,
					STK_SCHED_SWITCH_PREEMPTS, now);
		if (arrives)
			stk_sleep_arrive(sleep, next, now);
	}
	stk_guard_exit(&guard);
}

/* Enters the guard, if @task may be followed. */
static __always_inline bool stk_sleep_enter(struct stk_sleep *sleep,
					    struct task_struct *task,
					    struct stk_guard *guard)
{
	if (!stk_guard_enter(guard))
		return false;
	if (stk_sleep_concerns(sleep, task) &&
	    stk_capture_admit(sleep->spans.capture))
		return true;
	stk_guard_exit(guard);
	return false;
}

/* In the waker, and maybe while @task is still on its way to sleep. */
static void stk_sleep_waking(void *data, struct task_struct *task)
{
	const struct stk_origin origin = { STK_AT_CALL, .caller = _RET_IP_ };
	struct stk_sleep *sleep = data;
	struct stk_span span = {};
	struct stk_event *event;
	struct stk_guard guard;
	struct stk_held held;

	if (task == current || !stk_sleep_enter(sleep, task, &guard))
		return;
	if (stk_sleep_wants(sleep, task)) {
		event = stk_span_take(&sleep->spans, &guard, &origin, &span);
		held = stk_thread_hold(sleep, task);
		if (held.thread) {
			stk_thread_forget_waker(sleep, held.thread);
			held.thread->waker = stk_thread_put_stack(
				sleep, event, span.header.flags);
		}
		stk_opens_unlock(held.bucket);
	}
	stk_guard_exit(&guard);
}

/* A thread that was not followed may pass the filter on the CPU that it now waits for. */
static noinline void stk_sleep_join_queue(struct stk_sleep *sleep,
					  struct stk_held *held,
					  struct task_struct *task,
					  unsigned int cpu)
{
	if (stk_task_on_cpu(task) ||
	    !stk_filter_pass(&sleep->spans.capture->filter, task, cpu, false) ||
	    !stk_thread_follow(sleep, held, task))
		return;
	held->thread->queued->last.cpu = cpu;
	stk_thread_turn(sleep, held->thread, STK_SPAN_WAITING,
			stk_span_now(&sleep->spans));
}

static void stk_sleep_wakeup(void *data, struct task_struct *task)
{
	struct stk_sleep *sleep = data;
	struct stk_guard guard;
	struct stk_held held;

	if (!stk_sleep_enter(sleep, task, &guard))
		return;
	held = stk_thread_hold(sleep, task);
	if (held.thread && held.thread->phase == STK_SPAN_ASLEEP)
		stk_thread_turn(sleep, held.thread, STK_SPAN_WAITING,
				stk_span_now(&sleep->spans));
	else if (held.thread)
		stk_thread_forget_waker(sleep, held.thread);
	else if (sleep->delays)
		stk_sleep_join_queue(sleep, &held, task, task_cpu(task));
	stk_opens_unlock(held.bucket);
	stk_guard_exit(&guard);
}

static void stk_sleep_birth(void *data, struct task_struct *task)
{
	struct stk_sleep *sleep = data;
	struct stk_guard guard;
	struct stk_held held;
	bool wanted;
	u64 now;

	if (!stk_sleep_enter(sleep, task, &guard))
		return;
	wanted = stk_sleep_wants(sleep, task);
	now = stk_span_now(&sleep->spans);
	held = stk_thread_hold(sleep, task);
	stk_thread_drop(sleep, &held, now);
	if (wanted && stk_thread_follow(sleep, &held, task)) {
		stk_thread_turn(sleep, held.thread, STK_SPAN_WAITING, now);
		held.thread->flags = STK_SPAN_NEW;
	}
	stk_opens_unlock(held.bucket);
	stk_guard_exit(&guard);
}

/* The task still has its old name. A short-lived one may never be switched out with the new. */
static void stk_sleep_rename(void *data, struct task_struct *task,
			     const char *name)
{
	struct stk_sleep *sleep = data;
	char comm[STK_COMM_LEN] = {};
	struct stk_guard guard;
	struct stk_held held;
	bool wanted;
	u64 now;

	if (task != current || !stk_sleep_enter(sleep, task, &guard))
		return;
	memcpy(comm, name, strnlen(name, sizeof(comm) - 1));
	wanted = stk_filter_pass_named(&sleep->spans.capture->filter, task,
				       comm, task_cpu(task));
	now = stk_span_now(&sleep->spans);
	held = stk_thread_hold(sleep, task);
	if (!wanted)
		stk_thread_drop(sleep, &held, now);
	else if (!held.thread && stk_thread_follow(sleep, &held, task))
		stk_thread_turn(sleep, held.thread, STK_SPAN_RUNNING, now);
	stk_opens_unlock(held.bucket);
	stk_guard_exit(&guard);
}

static void stk_sleep_migrate(void *data, struct task_struct *task, int cpu)
{
	struct stk_sleep *sleep = data;
	struct stk_guard guard;
	struct stk_held held;

	if (!stk_sleep_enter(sleep, task, &guard))
		return;
	held = stk_thread_hold(sleep, task);
	if (held.thread)
		stk_delays_move(held.thread->queued, cpu,
				stk_span_now(&sleep->spans));
	else if (task_is_running(task))
		stk_sleep_join_queue(sleep, &held, task, cpu);
	stk_opens_unlock(held.bucket);
	stk_guard_exit(&guard);
}

/* Gives @sample the time that the current task has run. */
static void stk_sleep_sample(struct stk_span_source *spans,
			     struct stk_event *sample)
{
	struct stk_sleep *sleep = stk_to_sleep(spans);
	struct stk_span span = { .kind = STK_SPAN_SAMPLE };
	struct stk_held held;

	if (!current->pid || sleep->delays)
		return;
	held = stk_thread_hold(sleep, current);
	if (held.thread || stk_thread_follow(sleep, &held, current)) {
		stk_thread_rename(sleep, held.thread);
		stk_thread_turn(sleep, held.thread, STK_SPAN_RUNNING,
				stk_span_now(&sleep->spans));
		span.total = held.thread->ran;
		/* If the sample is lost, the next one gets its time. */
		if (span.total &&
		    stk_sink_sum(sleep->spans.capture, sample, &span))
			held.thread->ran = 0;
	}
	stk_opens_unlock(held.bucket);
}

/*
 * Under the lock, a task that is not followed has not been switched out since we were
 * armed. Its state changes before the scheduler reports a wake-up or its last switch. @event has
 * its stacks, from when it was off its CPU after @switches; or is NULL if it was running.
 */
static void stk_sleep_adopt(struct stk_sleep *sleep, struct task_struct *task,
			    struct stk_event *event, unsigned long switches)
{
	u32 phase = STK_SPAN_RUNNING;
	struct stk_guard guard;
	struct stk_held held;

	if (!stk_sleep_enter(sleep, task, &guard))
		return;
	held = stk_thread_hold(sleep, task);
	if (!held.thread && !stk_task_dead(task) &&
	    stk_thread_follow(sleep, &held, task)) {
		if (event && stk_task_stayed_out(task, switches))
			phase = task_is_running(task) ? STK_SPAN_WAITING :
							STK_SPAN_ASLEEP;
		stk_thread_turn(sleep, held.thread, phase, 0);
		if (!sleep->delays &&
		    (phase == STK_SPAN_ASLEEP ||
		     (phase == STK_SPAN_WAITING && sleep->wall)))
			held.thread->stack_id = stk_thread_put_stack(sleep,
								     event, 0);
	}
	stk_opens_unlock(held.bucket);
	stk_guard_exit(&guard);
}

static void stk_sleep_seed_task(struct stk_span_source *spans,
				struct stk_task_desc *desc,
				struct task_struct *task)
{
	struct stk_sleep *sleep = stk_to_sleep(spans);
	unsigned long switches = stk_task_switches(task);
	struct stk_event *event = NULL;

	if (stk_task_stayed_out(task, switches)) {
		event = desc->event;
		stk_task_describe(desc, task, !sleep->delays);
		stk_seed_trim(event, task, &spans->capture->collector);
	}
	stk_sleep_adopt(sleep, task, event, switches);
}

/* Finds the threads that have not switched since the capture was armed. */
static int stk_sleep_seed(struct stk_span_source *spans)
{
	struct stk_sleep *sleep = stk_to_sleep(spans);

	/* A switch that found the capture dead must be over. */
	if (sleep->next_id == 1) {
		stk_guard_wait();
		if (sleep->delays)
			stk_delays_seed(sleep->delays);
	}
	return stk_seed_sleepers(spans, &sleep->next_id, stk_sleep_seed_task);
}

static bool stk_sleep_close_one(struct stk_open *open, void *data)
{
	struct stk_sleep *sleep = data;

	stk_thread_end(sleep, container_of(open, struct stk_thread, open),
		       sleep->spans.capture->length);
	return true;
}

static int stk_sleep_close(struct stk_span_source *spans)
{
	return stk_span_sweep(spans, &stk_to_sleep(spans)->threads,
			      stk_sleep_close_one);
}

static int stk_sleep_arm(struct stk_span_source *spans,
			 struct netlink_ext_ack *extack)
{
	struct stk_sleep *sleep = stk_to_sleep(spans);
	int err = 0;

	/* First, so that no thread that is followed can move unseen. */
	if (sleep->delays && IS_ENABLED(CONFIG_SMP))
		err = stk_span_attach(spans, "sched_migrate_task",
				      stk_sleep_migrate);
	if (!err)
		err = stk_span_attach(spans, "sched_switch", stk_sleep_switch);
	if (!err)
		err = stk_span_attach(spans, "sched_wakeup", stk_sleep_wakeup);
	if (!err && sleep->waker)
		err = stk_span_attach(spans, "sched_waking", stk_sleep_waking);
	if (!err && sleep->wall)
		err = stk_span_attach(spans, "sched_wakeup_new",
				      stk_sleep_birth);
	if (!err && sleep->wall && spans->capture->filter.comm_count)
		err = stk_span_attach(spans, "task_rename", stk_sleep_rename);
	if (err == -EOPNOTSUPP)
		NL_SET_ERR_MSG(extack,
			       "time off the CPU needs CONFIG_TRACEPOINTS");
	return err;
}

static void stk_sleep_destroy(struct stk_span_source *spans)
{
	struct stk_sleep *sleep = stk_to_sleep(spans);

	stk_delays_destroy(sleep->delays);
	stk_opens_destroy(&sleep->threads);
}

static int stk_sleep_create(struct stk_span_source *spans,
			    const struct nlattr *attr,
			    struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = spans->capture;
	u32 flags = nla_get_u32(attr);
	size_t size = sizeof(struct stk_thread);
	struct stk_sleep *sleep = stk_to_sleep(spans);

	if (flags != STK_SLEEP_DELAYS &&
	    flags & ~(STK_SLEEP_WAKER | STK_SLEEP_WALL))
		return stk_refuse(extack, -EINVAL,
				  "wrong flags for the span of sleeps");
	if (flags & STK_SLEEP_WAKER && !STK_HAS_SCHED_WAKING)
		return stk_refuse(
			extack, -EOPNOTSUPP,
			"the stacks of wakers need CONFIG_TRACEPOINTS on Linux 4.3 or later");
	sleep->wall = flags & (STK_SLEEP_WALL | STK_SLEEP_DELAYS);
	sleep->waker = flags & STK_SLEEP_WAKER;
	sleep->next_id = 1;
	if (sleep->waker && capture->collector.spaces)
		capture->collector.spaces->filter = NULL;
	if (flags == STK_SLEEP_DELAYS) {
		size += sizeof(struct stk_queued);
		sleep->delays = stk_delays_create(capture);
		if (!sleep->delays)
			return -ENOMEM;
	}
	return stk_opens_init(&sleep->threads, size,
			      stk_sink_memory(&capture->sink) >>
				      (sleep->delays ? 0 : 2));
}

const struct stk_span_ops stk_sleep_ops = {
	.size = sizeof(struct stk_sleep),
	.create = stk_sleep_create,
	.arm = stk_sleep_arm,
	.seed = stk_sleep_seed,
	.sample = stk_sleep_sample,
	.close = stk_sleep_close,
	.destroy = stk_sleep_destroy,
};
