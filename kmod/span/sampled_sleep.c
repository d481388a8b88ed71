// SPDX-License-Identifier: GPL-2.0
/*
 * The span of sleeps on a kernel without tracepoints: a worker visits the threads in rounds.
 *
 * The scheduler keeps each thread's running time, so the rest of the time between two visits was
 * spent off the CPU. That counts as asleep if the thread has slept meanwhile, and else as a wait
 * for a CPU. It goes to the stack that a visit finds. A stack is taken again only once the thread
 * has run, so one that sleeps for long costs next to nothing.
 */

#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include "base/task_state.h"
#include "source/clock.h"
#include "span/seed_sleepers.h"

/* Between two rounds, if there is no clock to go by. */
#define STK_DEFAULT_ROUND_PERIOD (10 * NSEC_PER_MSEC)
/* A round is followed by a pause of so many times its length. */
#define STK_ROUND_PAUSE 8

/* Times are in ns. */
struct stk_sleeper {
	struct stk_open open; /* by the task and its id */
	bool is_visited; /* and not only sampled by the clock */
	unsigned int round; /* of the latest visit */
	unsigned long nvcsw, nivcsw; /* at that visit, as are the next three */
	bool was_runnable;
	bool in_sleep; /* it has not run since it went to sleep */
	u64 ran;
	u64 ran_before; /* its running time before it was followed */
	u64 sampled; /* the running time that the clock's samples stand for */
	u64 off_cpu; /* since the capture's start, with the time before it was followed */
	u64 asleep, waiting; /* the parts of that which are in no measure yet */
	u64 site; /* of its present stacks, or 0 */
	struct stk_who who;
};

struct stk_sampled_sleep {
	struct stk_span_source spans;
	bool wall;
	struct stk_opens sleepers;
	struct hrtimer timer;
	struct work_struct work;
	u64 period;
	struct stk_task_desc desc;
	int next_id;

	/* The timer and the clock read these, so they are no wider than a word. */
	unsigned int round;
	unsigned long step_us; /* as planned, until the next round */
	unsigned int pause; /* periods that are still to be let pass */

	spinlock_t lock; /* the rest */
	u64 began; /* the latest round */
	u64 longest; /* from one round to the next */
	u64 timed_rounds;
};

static struct stk_sampled_sleep *stk_to_sampled(struct stk_span_source *spans)
{
	return container_of(spans, struct stk_sampled_sleep, spans);
}

/* On 32 bits, the scheduler of another CPU can be half-way through writing it. */
static u64 stk_task_runtime(const struct task_struct *task)
{
	u64 runtime, again = task->se.sum_exec_runtime;

	do {
		runtime = again;
		/* Or both could be one read. */
		smp_rmb();
		again = task->se.sum_exec_runtime;
	} while (runtime != again);
	return runtime;
}

/* A thread that was born since the last round counts from its birth, and any other from @now. */
static u64 stk_sleeper_age(const struct stk_sampled_sleep *span,
			   const struct task_struct *task, u64 now)
{
	u64 age = ktime_get_mono_fast_ns() - stk_task_start_time(task);

	return age <= (u64)READ_ONCE(span->step_us) * 2 * NSEC_PER_USEC ?
		       min(age, now) :
		       0;
}

/* Inside the guard, under the lock of @bucket. */
static struct stk_sleeper *stk_sleeper_get(struct stk_sampled_sleep *span,
					   struct stk_open_bucket *bucket,
					   struct task_struct *task, pid_t id,
					   u64 now)
{
	struct stk_capture *capture = span->spans.capture;
	struct stk_sleeper *sleeper;
	u64 age, runtime;

	sleeper = stk_opens_find(bucket, id, (unsigned long)task);
	if (sleeper)
		return sleeper;
	sleeper = stk_opens_add(&span->sleepers, bucket, id,
				(unsigned long)task);
	if (!sleeper) {
		stk_capture_lose(capture, STK_LOSS_OPEN_SPANS, 1);
		return NULL;
	}
	age = stk_sleeper_age(span, task, now);
	runtime = stk_task_runtime(task);
	sleeper->round = READ_ONCE(span->round);
	sleeper->was_runnable = true;
	sleeper->ran_before = runtime - min(runtime, age);
	sleeper->off_cpu = now - age;
	stk_collect_who(&sleeper->who, task, capture->collector.what,
			capture->collector.ns);
	return sleeper;
}

static void stk_sleeper_measure(struct stk_sampled_sleep *span,
				const struct stk_sleeper *sleeper, u32 kind,
				u64 *total, u16 flags)
{
	const struct stk_span measure = {
		.header.flags = sleeper->site ? flags : STK_SPAN_UNSAMPLED,
		.kind = kind,
		.site = sleeper->site,
		.total = span->wall || kind == STK_SPAN_ASLEEP ? *total : 0,
	};

	if (measure.total || measure.header.flags & STK_SPAN_LAST)
		stk_sink_measure(span->spans.capture, &measure,
				 measure.site ? NULL : &sleeper->who);
	*total = 0;
}

/* Gives the thread's site its time. Sleep is kept for a site that is one. */
static void stk_sleeper_end_site(struct stk_sampled_sleep *span,
				 struct stk_sleeper *sleeper)
{
	if (!sleeper->site)
		return;
	stk_sleeper_measure(span, sleeper, STK_SPAN_WAITING, &sleeper->waiting,
			    sleeper->in_sleep ? 0 : STK_SPAN_LAST);
	if (sleeper->in_sleep)
		stk_sleeper_measure(span, sleeper, STK_SPAN_ASLEEP,
				    &sleeper->asleep, STK_SPAN_LAST);
	sleeper->site = 0;
}

static void stk_sleeper_account(struct stk_sleeper *sleeper, u64 now,
				bool has_slept)
{
	u64 known = max(sleeper->ran, sleeper->sampled) + sleeper->off_cpu;
	u64 time = now - min(now, known);

	sleeper->off_cpu += time;
	if (has_slept || !sleeper->was_runnable)
		sleeper->asleep += time;
	else
		sleeper->waiting += time;
}

/* Returns whether the thread's stacks are wanted. */
static bool stk_sleeper_update(struct stk_sampled_sleep *span,
			       struct stk_sleeper *sleeper,
			       struct task_struct *task, u64 now)
{
	const struct stk_collector *collector = &span->spans.capture->collector;
	unsigned long nvcsw = READ_ONCE(task->nvcsw),
		      nivcsw = READ_ONCE(task->nivcsw);
	bool runnable = task_is_running(task), on_cpu = stk_task_on_cpu(task);
	bool has_slept = nvcsw != sleeper->nvcsw,
	     was_preempted = nivcsw != sleeper->nivcsw;
	bool has_run = on_cpu || has_slept || was_preempted;
	bool in_sleep = has_run ? !on_cpu && (!runnable || !was_preempted) :
				  sleeper->in_sleep || !runnable;

	/* The time since the last visit goes to a new sleep, and else to what came before. */
	if (has_run && in_sleep)
		stk_sleeper_end_site(span, sleeper);
	sleeper->ran = stk_task_runtime(task) - sleeper->ran_before;
	/* It ran between the seeding and the start. */
	if (sleeper->ran > now) {
		sleeper->ran_before += sleeper->ran - now;
		sleeper->ran = now;
	}
	stk_sleeper_account(sleeper, now, has_slept);
	if (has_run) {
		stk_sleeper_end_site(span, sleeper);
		stk_collect_who(&sleeper->who, task, collector->what,
				collector->ns);
	}

	sleeper->is_visited = true;
	sleeper->round = span->round;
	sleeper->nvcsw = nvcsw;
	sleeper->nivcsw = nivcsw;
	sleeper->was_runnable = runnable;
	sleeper->in_sleep = in_sleep;
	return !sleeper->site && !on_cpu &&
	       (in_sleep || (span->wall && sleeper->waiting >= span->period));
}

static void stk_sampled_sleep_visit(struct stk_sampled_sleep *span,
				    struct task_struct *task)
{
	const struct stk_span site = { .kind = STK_SPAN_SITE };
	struct stk_capture *capture = span->spans.capture;
	const pid_t id = READ_ONCE(task->pid);
	struct stk_open_bucket *bucket;
	struct stk_sleeper *sleeper;
	struct stk_guard guard;
	bool wants_stacks;
	u64 now;

	if (!stk_span_enter(&span->spans, &guard))
		return;
	now = stk_span_now(&span->spans);
	bucket = stk_opens_lock(&span->sleepers, id, (unsigned long)task);
	sleeper = stk_sleeper_get(span, bucket, task, id, now);
	wants_stacks = sleeper && stk_sleeper_update(span, sleeper, task, now);
	stk_opens_unlock(bucket);
	stk_guard_exit(&guard);
	if (!wants_stacks)
		return;

	stk_task_describe(&span->desc, task, true);
	stk_seed_trim(span->desc.event, task, &capture->collector);
	/* Only a round frees @sleeper, and the clock leaves these fields alone. */
	if (stk_task_stayed_out(task, sleeper->nvcsw + sleeper->nivcsw) &&
	    stk_span_enter(&span->spans, &guard)) {
		sleeper->site = stk_sink_sum(capture, span->desc.event, &site);
		stk_guard_exit(&guard);
	}
}

/* Visits the next thread. False after the last. */
static bool stk_sampled_sleep_step(struct stk_sampled_sleep *span)
{
	bool passes;
	struct task_struct *task = stk_task_next(&span->next_id, &init_pid_ns,
						 &span->spans.capture->filter,
						 &passes);

	if (task) {
		if (passes && !task->exit_state)
			stk_sampled_sleep_visit(span, task);
		put_task_struct(task);
	}
	cond_resched();
	return span->next_id;
}

static void stk_sleeper_end(struct stk_sampled_sleep *span,
			    struct stk_sleeper *sleeper)
{
	u64 unsampled = sleeper->ran - min(sleeper->ran, sleeper->sampled);

	stk_sleeper_end_site(span, sleeper);
	stk_sleeper_measure(span, sleeper, STK_SPAN_RUNNING, &unsampled, 0);
	stk_sleeper_measure(span, sleeper, STK_SPAN_WAITING, &sleeper->waiting,
			    0);
	stk_sleeper_measure(span, sleeper, STK_SPAN_ASLEEP, &sleeper->asleep,
			    0);
}

/* A thread that the round has not found has exited, or no longer passes the filter. */
static bool stk_sleeper_has_left(struct stk_open *open, void *data)
{
	struct stk_sleeper *sleeper = container_of(open, struct stk_sleeper,
						   open);
	struct stk_sampled_sleep *span = data;

	if (sleeper->round == span->round ||
	    !stk_capture_live(span->spans.capture))
		return false;
	stk_sleeper_end(span, sleeper);
	return true;
}

static void stk_sampled_sleep_time_round(struct stk_sampled_sleep *span,
					 u64 now)
{
	spin_lock(&span->lock);
	if (now > span->began) {
		span->longest = max(span->longest, now - span->began);
		span->began = now;
		span->timed_rounds++;
	}
	spin_unlock(&span->lock);
}

static void stk_sampled_sleep_round(struct work_struct *work)
{
	struct stk_sampled_sleep *span =
		container_of(work, struct stk_sampled_sleep, work);
	u64 began = stk_span_now(&span->spans), pause;
	struct stk_opens *sleepers = &span->sleepers;
	unsigned int i;

	/* It was queued again while the last round ran. */
	if (READ_ONCE(span->pause))
		return;
	stk_sampled_sleep_time_round(span, began);
	WRITE_ONCE(span->round, span->round + 1);
	span->desc.locked_space = 0;
	for (span->next_id = 1; stk_sampled_sleep_step(span);) {
		if (!stk_capture_live(span->spans.capture))
			return;
	}
	for (i = 0; !(i >> sleepers->bucket_bits); i++) {
		if (READ_ONCE(sleepers->buckets[i].first))
			stk_opens_sweep(sleepers, i, stk_sleeper_has_left,
					span);
	}

	/* Being preempted is no reason to pause for long. */
	pause = min_t(u64,
		      (stk_span_now(&span->spans) - began) * STK_ROUND_PAUSE,
		      NSEC_PER_SEC);
	pause = div64_u64(pause, span->period);
	WRITE_ONCE(span->step_us,
		   div_u64((pause + 1) * span->period, NSEC_PER_USEC));
	WRITE_ONCE(span->pause, pause);
}

static enum hrtimer_restart stk_sampled_sleep_tick(struct hrtimer *timer)
{
	struct stk_sampled_sleep *span =
		container_of(timer, struct stk_sampled_sleep, timer);
	unsigned int pause = READ_ONCE(span->pause);

	if (pause)
		WRITE_ONCE(span->pause, pause - 1);
	else
		queue_work(system_dfl_wq, &span->work);
	hrtimer_forward_now(timer, ns_to_ktime(span->period));
	return HRTIMER_RESTART;
}

/* A sample stands for its periods. The scheduler's time would miss the threads that soon exit. */
static void stk_sampled_sleep_sample(struct stk_span_source *spans,
				     struct stk_event *event)
{
	struct stk_sampled_sleep *span = stk_to_sampled(spans);
	const struct stk_span sample = {
		.kind = STK_SPAN_SAMPLE,
		.total = event->count * stk_clock_period(spans->capture->clock),
	};
	u64 now = stk_span_now(spans);
	struct stk_open_bucket *bucket;
	struct stk_sleeper *sleeper;

	if (!current->pid || !now)
		return;
	bucket = stk_opens_lock(&span->sleepers, current->pid,
				(unsigned long)current);
	sleeper = stk_sleeper_get(span, bucket, current, current->pid, now);
	if (sleeper && stk_sink_sum(spans->capture, event, &sample))
		sleeper->sampled += sample.total;
	stk_opens_unlock(bucket);
}

static int stk_sampled_sleep_seed(struct stk_span_source *spans)
{
	struct stk_sampled_sleep *span = stk_to_sampled(spans);
	struct stk_clock *clock = spans->capture->clock;

	span->period = clock ? stk_clock_period(clock) :
			       max_t(u64, STK_DEFAULT_ROUND_PERIOD,
				     stk_clock_tick_length());
	span->step_us = div_u64(span->period, NSEC_PER_USEC);
	while (stk_sampled_sleep_step(span)) {
		if (fatal_signal_pending(current))
			return -EINTR;
		if (stk_sink_filling(&spans->capture->sink))
			return -EAGAIN;
	}
	hrtimer_start(&span->timer, ns_to_ktime(span->period),
		      HRTIMER_MODE_REL_HARD);
	return 0;
}

static void stk_sampled_sleep_resolution(struct stk_span_source *spans,
					 struct stk_resolution *resolution)
{
	struct stk_sampled_sleep *span = stk_to_sampled(spans);
	u64 now;

	spin_lock(&span->lock);
	now = stk_span_now(spans);
	resolution->mean = div64_u64(now, span->timed_rounds ?: 1);
	resolution->longest = max3(span->longest, resolution->mean,
				   now - min(now, span->began));
	spin_unlock(&span->lock);
}

static void stk_sampled_sleep_stop(struct stk_span_source *spans)
{
	struct stk_sampled_sleep *span = stk_to_sampled(spans);

	hrtimer_cancel(&span->timer);
	cancel_work_sync(&span->work);
}

static bool stk_sleeper_close(struct stk_open *open, void *data)
{
	struct stk_sleeper *sleeper = container_of(open, struct stk_sleeper,
						   open);
	struct stk_sampled_sleep *span = data;

	if (sleeper->is_visited)
		stk_sleeper_account(sleeper, span->spans.capture->length,
				    false);
	stk_sleeper_end(span, sleeper);
	return true;
}

static int stk_sampled_sleep_close(struct stk_span_source *spans)
{
	return stk_span_sweep(spans, &stk_to_sampled(spans)->sleepers,
			      stk_sleeper_close);
}

static void stk_sampled_sleep_destroy(struct stk_span_source *spans)
{
	struct stk_sampled_sleep *span = stk_to_sampled(spans);

	kvfree(span->desc.event);
	stk_opens_destroy(&span->sleepers);
}

static int stk_sampled_sleep_create(struct stk_span_source *spans,
				    const struct nlattr *attr,
				    struct netlink_ext_ack *extack)
{
	struct stk_sampled_sleep *span = stk_to_sampled(spans);
	struct stk_collector *collector = &spans->capture->collector;

	hrtimer_setup(&span->timer, stk_sampled_sleep_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_HARD);
	INIT_WORK(&span->work, stk_sampled_sleep_round);
	spin_lock_init(&span->lock);
	if (nla_get_u32(attr) & ~STK_SLEEP_WALL)
		return stk_refuse(
			extack, -EOPNOTSUPP,
			"wakers and delays need the scheduler's tracepoints");
	span->wall = nla_get_u32(attr);
	span->next_id = 1;
	span->desc = (struct stk_task_desc){
		.event = kvmalloc(STK_TASK_MAX +
					  STK_USTACK_ROOM(STK_EVENT_WORDS),
				  GFP_KERNEL),
		.ns = collector->ns,
		.user = collector->spaces ? collector : NULL,
		.max_words = STK_EVENT_WORDS,
		.is_event = true,
	};
	if (!span->desc.event)
		return -ENOMEM;
	return stk_opens_init(&span->sleepers, sizeof(struct stk_sleeper),
			      stk_sink_memory(&spans->capture->sink) >> 2);
}

const struct stk_span_ops stk_sampled_sleep_ops = {
	.size = sizeof(struct stk_sampled_sleep),
	.create = stk_sampled_sleep_create,
	.seed = stk_sampled_sleep_seed,
	.resolution = stk_sampled_sleep_resolution,
	.sample = stk_sampled_sleep_sample,
	.stop = stk_sampled_sleep_stop,
	.close = stk_sampled_sleep_close,
	.destroy = stk_sampled_sleep_destroy,
};
