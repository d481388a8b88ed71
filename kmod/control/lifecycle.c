// SPDX-License-Identifier: GPL-2.0
/* The life of a capture: made, started once, stopped once, destroyed. */

#include <linux/sizes.h>
#include <linux/slab.h>

#include "app/listener.h"
#include "base/guard.h"
#include "compat/fork.h"
#include "compat/memory.h"
#include "control/file.h"
#include "control/lifecycle.h"
#include "crash/crash.h"
#include "crash/vmcore.h"
#include "source/clock.h"
#include "source/counter.h"
#include "source/syscall.h"
#include "source/hook.h"
#include "span/span.h"
#include "symbol/retired.h"
#include "trigger/trigger.h"

/* The operations of a part that is built, or else @other. */
#define STK_PART_OPS(part, ops, other) \
	__builtin_choose_expr(STK_HAS_PART(part), &(ops), other)

static const struct stk_span_maker {
	enum stk_attr attr;
	const struct stk_span_ops *ops;
	enum stk_sink_kind sink; /* 0 if the span checks that itself */
} stk_span_makers[] = {
	{ STK_A_TREE, STK_PART_OPS(TREES, stk_tree_ops, NULL) },
	{ STK_A_SLEEP,
	  STK_PART_OPS(SCHED, stk_sleep_ops, &stk_sampled_sleep_ops),
	  STK_SINK_TABLE },
	{ STK_A_HEAP, STK_PART_OPS(MEMORY, stk_heap_ops, NULL),
	  STK_SINK_TABLE },
	{ STK_A_LOCKS, STK_PART_OPS(LOCK, stk_locks_ops, NULL),
	  STK_SINK_TABLE },
	{ STK_A_SLAB, STK_PART_OPS(KMEM, stk_slab_ops, NULL), STK_SINK_TABLE },
	{ STK_A_SWITCHES, STK_PART_OPS(SCHED, stk_switches_ops, NULL),
	  STK_SINK_RING },
	{ STK_A_STALLS, STK_PART_OPS(STALLS, stk_stalls_ops, NULL),
	  STK_SINK_RING },
};

static int stk_capture_build_span(struct stk_capture *capture,
				  struct nlattr **attrs,
				  struct netlink_ext_ack *extack)
{
	const struct stk_span_maker *maker = NULL;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(stk_span_makers); i++) {
		if (!attrs[stk_span_makers[i].attr])
			continue;
		if (maker)
			return stk_refuse(extack, -EINVAL,
					  "a capture has at most one span");
		maker = &stk_span_makers[i];
	}
	if (!maker)
		return 0;
	if (!maker->ops)
		return stk_refuse(
			extack, -EOPNOTSUPP,
			"this needs an option that the kernel lacks, or a part that STK_WITHOUT has left out; see 'stkctl doctor'");
	if (maker->sink && capture->sink.kind != maker->sink)
		return stk_refuse(extack, -EINVAL,
				  "this span needs another kind of sink");
	return stk_span_create(capture, maker->ops, attrs[maker->attr], extack);
}

static int stk_capture_build_trigger(struct stk_capture *capture,
				     struct nlattr **attrs,
				     struct netlink_ext_ack *extack)
{
	const struct nlattr *fd = attrs[STK_A_PULLS];

	if (!attrs[STK_A_TRIGGER] == (capture->sink.kind == STK_SINK_HISTORY))
		return stk_refuse(extack, -EINVAL,
				  "a history and a trigger go together");
	if (fd)
		return stk_trigger_share(capture, stk_file_get(nla_get_u32(fd)),
					 fd, extack);
	if (attrs[STK_A_TRIGGER])
		return stk_trigger_create(capture, attrs[STK_A_TRIGGER],
					  extack);
	return 0;
}

static void stk_capture_disarm(struct stk_capture *capture);

/* The owner may be stopped, or blocked on its output, so nothing here waits for it. */
static enum hrtimer_restart stk_capture_expire(struct hrtimer *timer)
{
	struct stk_capture *capture = container_of(timer, struct stk_capture,
						   deadline);

	WRITE_ONCE(capture->live, false);
	queue_work(system_dfl_wq, &capture->expiry);
	return HRTIMER_NORESTART;
}

static void stk_capture_expiry_work(struct work_struct *work)
{
	struct stk_capture *capture = container_of(work, struct stk_capture,
						   expiry);

	/* Killable, because a long disarming by the owner is no hung task. */
	if (mutex_lock_killable(&capture->lock))
		return;
	stk_capture_disarm(capture);
	mutex_unlock(&capture->lock);
}

static int stk_capture_build(struct stk_capture *capture, struct nlattr **attrs,
			     struct netlink_ext_ack *extack)
{
	int err;

	capture->counters = alloc_percpu(struct stk_counters);
	if (!capture->counters)
		return -ENOMEM;

	err = stk_filter_init(&capture->filter, attrs[STK_A_FILTER], true,
			      extack);
	if (err)
		return err;

	err = stk_sink_init(&capture->sink, nla_get_u32(attrs[STK_A_SINK]),
			    nla_get_u32(attrs[STK_A_BUFFER_SIZE]), extack);
	if (err)
		return err;

	capture->sink.overwrites = attrs[STK_A_BLACK_BOX];
	if (capture->sink.overwrites && capture->sink.kind != STK_SINK_RING)
		return stk_refuse(extack, -EINVAL, "a black box is a ring");

	err = stk_collector_init(capture, attrs, extack);
	if (err)
		return err;
	err = stk_capture_build_trigger(capture, attrs, extack);
	if (err)
		return err;

	/* Room for some 30,000 stacks. A user stack takes about 1 KiB until it is unwound. */
	if (capture->collector.what & STK_COLLECT_USTACK)
		stk_sink_add_spares(&capture->sink, SZ_32M);
	else if (capture->collector.what & STK_COLLECT_KSTACK)
		stk_sink_add_spares(&capture->sink, SZ_8M);

	err = stk_capture_build_span(capture, attrs, extack);
	if (err)
		return err;
	if (capture->collector.what & STK_COLLECT_MARKS) {
		err = stk_listener_create(capture, extack);
		if (err)
			return err;
	}
	return stk_hooks_create(capture);
}

struct stk_capture *stk_capture_create(struct nlattr **attrs,
				       struct netlink_ext_ack *extack)
{
	struct stk_capture *capture;
	int err;

	if (!attrs[STK_A_SINK] || !attrs[STK_A_BUFFER_SIZE])
		return ERR_PTR(
			stk_refuse(extack, -EINVAL,
				   "a capture needs a sink and a buffer size"));

	capture = kzalloc(sizeof(*capture), GFP_KERNEL);
	if (!capture)
		return ERR_PTR(-ENOMEM);
	mutex_init(&capture->lock);
	INIT_LIST_HEAD(&capture->perf_counters);
	stk_sources_init(capture);
	hrtimer_setup(&capture->deadline, stk_capture_expire, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_HARD);
	INIT_WORK(&capture->expiry, stk_capture_expiry_work);
	stk_retired_hold();

	err = stk_capture_build(capture, attrs, extack);
	if (err) {
		if (err == -ENOMEM)
			NL_SET_ERR_MSG(
				extack,
				"no memory for the capture; use a smaller buffer");
		stk_capture_destroy(capture);
		return ERR_PTR(err);
	}
	return capture;
}

int stk_capture_add_counter(struct stk_source *source,
			    const struct stk_counter *counter,
			    struct nlattr **attrs,
			    struct netlink_ext_ack *extack)
{
	bool is_clock = counter->type == STK_COUNTER_CLOCK;
	struct stk_capture *capture = source->capture;

	if (capture->span && !(is_clock && capture->span->ops->sample))
		return stk_refuse(extack, -EINVAL,
				  "this capture's span takes no such counter");
	if (counter->type == STK_COUNTER_SYSCALL)
		return stk_syscall_add(source, counter, attrs, extack);
	return is_clock ? stk_clock_add(source, counter, extack) :
			  stk_counter_add(source, counter, attrs, extack);
}

/* Only the clock's handler is known to hold none of the locks that a check of them takes. */
static bool stk_capture_can_check_mappings(const struct stk_capture *capture)
{
	return STK_CAN_CHECK_MAPPINGS && !stk_hooks_any(capture->hooks) &&
	       !stk_listener_any(capture->listener) && !capture->has_counters &&
	       (!capture->span || capture->span->ops->resolution);
}

static int stk_capture_arm(struct stk_capture *capture,
			   struct netlink_ext_ack *extack)
{
	const struct stk_span_ops *ops = stk_span_ops(capture);
	int err;

	if (!stk_hooks_any(capture->hooks) &&
	    (!capture->span || ops->needs_hooks) &&
	    !stk_listener_any(capture->listener) && !capture->clock &&
	    !capture->has_counters)
		return stk_refuse(
			extack, -EINVAL,
			"the capture has no hook, or its module was unloaded");
	if (capture->collector.spaces && !STK_HAS_MMAP_HOOK &&
	    !stk_capture_can_check_mappings(capture))
		return stk_refuse(
			extack, -EOPNOTSUPP,
			"user stacks in events need " STK_MMAP_HOOK_NEEDS);
	err = stk_hooks_arm(capture, extack);
	/* Children inherit a place in the filter, and the bits that enable their events. */
	if (!err && STK_FORK_HOOK_IS_KPROBE &&
	    (capture->filter.offspring || stk_listener_any(capture->listener)))
		err = stk_hooks_need_kprobes(capture->hooks, extack);
	if (err)
		return err;
	err = stk_clock_arm(capture->clock);
	if (err)
		return err;
	err = stk_counters_arm(capture, extack) ?: stk_syscalls_arm(capture);
	if (!err && ops->arm)
		err = ops->arm(capture->span, extack);
	if (err)
		return err;

	stk_listener_start(capture->listener);
	stk_hooks_take_missed(capture->hooks, false);
	/* Pairs with stk_capture_live(). */
	smp_store_release(&capture->live, true);
	return 0;
}

static void stk_capture_disarm(struct stk_capture *capture)
{
	bool was_live = capture->live || capture->state == STK_CAPTURE_STARTED;
	u64 elapsed;

	if (capture->state == STK_CAPTURE_STOPPED)
		return;
	hrtimer_cancel(&capture->deadline);
	stk_crash_remove(capture);
	if (STK_HAS_PART(RECOVER))
		stk_vmcore_forget(capture);
	preempt_disable();
	WRITE_ONCE(capture->live, false);
	elapsed = stk_capture_elapsed(capture);
	preempt_enable();
	if (was_live) {
		stk_guard_wait();
		stk_hooks_take_missed(capture->hooks, true);
	}
	capture->length = elapsed;
	stk_trigger_stop(capture->trigger);
	stk_span_disarm(capture->span);
	stk_listener_stop(capture->listener);
	stk_counters_remove(capture);
	stk_syscalls_remove(capture);
	stk_clock_destroy(capture->clock);
	if (capture->hooks)
		stk_hooks_disarm(capture);
	capture->state = STK_CAPTURE_STOPPED;
}

int stk_capture_start(struct stk_capture *capture, u64 duration,
		      struct netlink_ext_ack *extack)
{
	const struct stk_span_ops *ops = stk_span_ops(capture);
	int err = 0;

	if (capture->state > STK_CAPTURE_ARMED)
		return stk_refuse(extack, -EBUSY, "a capture starts only once");
	if (capture->state == STK_CAPTURE_NEW)
		err = stk_capture_arm(capture, extack);
	capture->state = STK_CAPTURE_ARMED;
	if (!err && ops->seed) {
		err = ops->seed(capture->span);
		if (err == -EAGAIN)
			return err;
	}
	if (err) {
		stk_capture_disarm(capture);
		return err;
	}

	capture->state = STK_CAPTURE_STARTED;
	capture->length = min_t(u64, duration ?: S64_MAX, S64_MAX);
	capture->start = ktime_get_mono_fast_ns();
	stk_span_open(capture->span);
	stk_trigger_start(capture->trigger);
	stk_crash_add(capture);
	if (duration)
		hrtimer_start(&capture->deadline, ns_to_ktime(capture->length),
			      HRTIMER_MODE_REL_HARD);
	return 0;
}

int stk_capture_stop(struct stk_capture *capture)
{
	const struct stk_span_ops *ops = stk_span_ops(capture);

	stk_capture_disarm(capture);
	return ops->close ? ops->close(capture->span) : 0;
}

void stk_capture_totals(struct stk_capture *capture, struct stk_counters *sum)
{
	int cpu, i;

	if (capture->live)
		stk_hooks_take_missed(capture->hooks, true);

	memset(sum, 0, sizeof(*sum));
	for_each_possible_cpu(cpu) {
		const struct stk_counters *counters =
			per_cpu_ptr(capture->counters, cpu);

		sum->events += READ_ONCE(counters->events);
		for (i = 0; i < STK_LOSS_KINDS; i++)
			sum->lost[i] += READ_ONCE(counters->lost[i]);
		for (i = 0; i < STK_REJECT_KINDS; i++)
			sum->rejected[i] += READ_ONCE(counters->rejected[i]);
	}
}

/* What a task that was preempted in an ftrace handler reads before it finds @live clear. */
static void stk_capture_release(struct stk_deferred *release)
{
	struct stk_capture *capture = container_of(release, struct stk_capture,
						   release);

	stk_sources_destroy(capture);
	stk_span_release(capture->span);
	mutex_destroy(&capture->lock);
	kfree(capture);
}

/* Also takes a capture that is half built. */
void stk_capture_destroy(struct stk_capture *capture)
{
	hrtimer_cancel(&capture->deadline);
	cancel_work_sync(&capture->expiry);
	stk_capture_disarm(capture);
	if (capture->is_stuck) {
		/* It may hold another capture, which can still end. */
		stk_trigger_detach(capture);
		return;
	}
	stk_hooks_destroy(capture->hooks);
	stk_listener_destroy(capture->listener);
	if (stk_span_ops(capture)->destroy)
		stk_span_ops(capture)->destroy(capture->span);
	stk_trigger_detach(capture);
	stk_collector_destroy(&capture->collector);
	stk_sink_destroy(&capture->sink);
	stk_filter_destroy(&capture->filter);
	free_percpu(capture->counters);
	stk_retired_release();
	stk_hog_follow(&capture->release, stk_capture_release);
}
