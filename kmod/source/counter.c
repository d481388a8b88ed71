// SPDX-License-Identifier: GPL-2.0
/* Tracepoints, and samples by perf's counters, with one perf event on each CPU. */

#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/perf.h"
#include "compat/watchpoint.h"
#include "core/hog.h"
#include "source/perf_counter.h"

/* A large kernel has some thousands of tracepoints. */
#define STK_MAX_COUNTERS 8192
#define STK_MAX_FREQUENCY (NSEC_PER_SEC / STK_MIN_CLOCK_PERIOD)
/* The kernel's MAX_INTERRUPTS. */
#define STK_THROTTLED (~0ULL)

#define STK_NO_MORE_WATCHPOINTS \
	"the hardware has too few watchpoints, or none; name fewer, or stop the debugger or the tracer that has some"

#define stk_counter_watches(counter) \
	(STK_HAS_WATCHPOINTS && (counter)->watchpoint)

/* The others come from a call in the kernel, and tell only where that returns to. */
static bool stk_counter_has_regs(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_SOFTWARE ||
	       (attr->config != PERF_COUNT_SW_CONTEXT_SWITCHES &&
		attr->config != PERF_COUNT_SW_CPU_MIGRATIONS);
}

static void stk_counter_overflow(struct perf_event *event,
				 struct perf_sample_data *data,
				 struct pt_regs *regs)
{
	struct stk_perf_counter *counter = event->overflow_handler_context;
	const struct stk_origin origin = {
		.kind = stk_counter_has_regs(&counter->attr) ? STK_AT_SAMPLE :
							       STK_AT_CALL,
		.caller = instruction_pointer(regs),
		.regs = regs,
	};
	struct stk_guard guard;

	if (!stk_guard_enter(&guard))
		return;
	if (event->hw.interrupts == STK_THROTTLED &&
	    stk_capture_live(counter->capture))
		stk_capture_lose(counter->capture, STK_LOSS_THROTTLED, 1);
	/* To hold a frequency, perf keeps changing the period. */
	stk_collect_sample(counter->source, &guard, &origin, data->period ?: 1);
	stk_guard_exit(&guard);
}

static void stk_counter_trace(struct perf_event *event,
			      struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct stk_perf_counter *counter = event->overflow_handler_context;
	const struct stk_origin origin = {
		.kind = STK_AT_CALL,
		.caller = user_mode(regs) ? 0 : instruction_pointer(regs),
		.raw_size = min_t(u32, stk_perf_raw(data)->size, STK_MAX_RAW),
		.raw = stk_perf_raw(data)->data,
	};

	stk_collect_fire(counter->source, &origin);
}

static void stk_counter_release(struct stk_perf_counter *counter, int cpu)
{
	if (counter->events[cpu])
		perf_event_release_kernel(counter->events[cpu]);
	counter->events[cpu] = NULL;
}

static perf_overflow_handler_t stk_counter_handler(
	const struct stk_perf_counter *counter)
{
	if (stk_counter_watches(counter))
		return STK_WATCHPOINT_NEEDS_STEP ? NULL : stk_watchpoint_hit;
	return counter->attr.type == PERF_TYPE_TRACEPOINT ?
		       stk_counter_trace :
		       stk_counter_overflow;
}

int stk_counter_renew(struct stk_perf_counter *counter, int cpu)
{
	struct perf_event *event;

	/* There are too few to hold two. One whose module is away has no address. */
	if (stk_counter_watches(counter)) {
		stk_counter_release(counter, cpu);
		if (!counter->attr.bp_addr)
			return 0;
	}
	event = perf_event_create_kernel_counter(&counter->attr, cpu, NULL,
						 stk_counter_handler(counter),
						 counter);
	/* Only now: the last event of a tracepoint is slow to release. */
	stk_counter_release(counter, cpu);
	if (IS_ERR(event))
		return cpu_online(cpu) ? PTR_ERR(event) : 0;
	counter->events[cpu] = event;
	return event->state == PERF_EVENT_STATE_ERROR ? -EBUSY : 0;
}

static void stk_counter_work(struct work_struct *work)
{
	struct stk_perf_counter *counter =
		container_of(work, struct stk_perf_counter, work);
	int cpu;

	for_each_possible_cpu(cpu) {
		int err;

		if (!cpumask_test_and_clear_cpu(cpu, &counter->fresh))
			continue;
		mutex_lock(&counter->lock);
		err = stk_counter_renew(counter, cpu);
		mutex_unlock(&counter->lock);
		/* Even if that worked, the CPU has run for a while without it. */
		if (stk_capture_live(counter->capture))
			stk_capture_lose(counter->capture, STK_LOSS_NEW_CPU, 1);
		else if (err)
			WRITE_ONCE(counter->err, err);
	}
}

static void stk_counter_up(struct stk_hotplug *hotplug, unsigned int cpu)
{
	struct stk_perf_counter *counter =
		container_of(hotplug, struct stk_perf_counter, hotplug);

	if (!stk_filter_has_cpu(&counter->capture->filter, cpu))
		return;
	cpumask_set_cpu(cpu, &counter->fresh);
	queue_work(system_dfl_wq, &counter->work);
}

static bool stk_counter_valid(const struct stk_counter *request)
{
	if (request->type == PERF_TYPE_BREAKPOINT)
		return STK_HAS_WATCHPOINTS && request->period == 1;
	if (request->flags & ~STK_COUNTER_F_FREQUENCY || !request->period ||
	    request->period > (request->flags ? STK_MAX_FREQUENCY : S64_MAX))
		return false;
	if (request->type == PERF_TYPE_TRACEPOINT)
		return !request->flags && request->period == 1;
	if (request->type == PERF_TYPE_SOFTWARE)
		return request->config >= PERF_COUNT_SW_PAGE_FAULTS &&
		       request->config <= PERF_COUNT_SW_EMULATION_FAULTS;
	return request->type == PERF_TYPE_HARDWARE ||
	       request->type == PERF_TYPE_HW_CACHE ||
	       request->type == PERF_TYPE_RAW;
}

/* On whichever CPU. If that has just gone, the start will tell. */
static int stk_counter_try(struct stk_perf_counter *counter,
			   struct netlink_ext_ack *extack)
{
	int cpu = raw_smp_processor_id(), err;

	mutex_lock(&counter->lock);
	counter->attr.disabled = true;
	err = stk_counter_renew(counter, cpu);
	counter->attr.disabled = false;
	if (err)
		stk_counter_release(counter, cpu);
	mutex_unlock(&counter->lock);
	if (!err || err == -ENOMEM)
		return err;
	if (err == -ENOSPC)
		return stk_refuse(extack, err, STK_NO_MORE_WATCHPOINTS);
	return stk_refuse(extack, -ENOENT,
			  "this machine can't sample that counter");
}

int stk_counter_add(struct stk_source *source,
		    const struct stk_counter *request, struct nlattr **attrs,
		    struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = source->capture;
	struct stk_perf_counter *counter;
	unsigned int count = 0;
	int err = 0;

	if (!stk_counter_valid(request))
		return stk_refuse(
			extack, -EINVAL,
			"a counter's type, flags or period are not allowed");
	list_for_each_entry(counter, &capture->perf_counters, node) {
		if (counter->attr.type == request->type &&
		    !counter->watchpoint &&
		    counter->attr.config == request->config)
			return stk_refuse(
				extack, -EEXIST,
				"the capture has that counter already");
		count++;
	}
	if (count == STK_MAX_COUNTERS)
		return stk_refuse(
			extack, -E2BIG,
			"more than " __stringify(
				STK_MAX_COUNTERS) " counters; name fewer");
	counter = kzalloc(sizeof(*counter) +
				  nr_cpu_ids * sizeof(counter->events[0]),
			  GFP_KERNEL);
	if (!counter)
		return -ENOMEM;

	counter->capture = capture;
	counter->source = source;
	counter->attr.size = sizeof(counter->attr);
	counter->attr.type = request->type;
	counter->attr.config = request->config;
	counter->attr.sample_period = request->period;
	/* Without the second, one that counts nanoseconds would fire for each. */
	if (request->type == PERF_TYPE_TRACEPOINT)
		counter->attr.sample_type = PERF_SAMPLE_RAW |
					    PERF_SAMPLE_PERIOD;
	counter->attr.freq = !!(request->flags & STK_COUNTER_F_FREQUENCY);
	/* Otherwise it could take turns with others, and count only part of the time. */
	counter->attr.pinned = true;
	counter->hotplug.up = stk_counter_up;
	INIT_WORK(&counter->work, stk_counter_work);
	mutex_init(&counter->lock);

	if (STK_HAS_WATCHPOINTS && request->type == PERF_TYPE_BREAKPOINT)
		err = stk_watchpoint_create(counter, request, attrs, extack);
	if (!err)
		err = stk_counter_try(counter, extack);
	if (err) {
		if (stk_counter_watches(counter))
			stk_watchpoint_destroy(counter->watchpoint);
		kfree(counter);
		return err;
	}
	list_add_tail(&counter->node, &capture->perf_counters);
	capture->has_counters = true;
	return 0;
}

int stk_counters_arm(struct stk_capture *capture,
		     struct netlink_ext_ack *extack)
{
	struct stk_perf_counter *counter;

	list_for_each_entry(counter, &capture->perf_counters, node) {
		int err;

		if (fatal_signal_pending(current))
			return -EINTR;
		if (stk_counter_watches(counter)) {
			err = stk_watchpoint_arm(counter->watchpoint, extack);
			if (err)
				return err;
		}
		err = stk_hotplug_add(&counter->hotplug);
		flush_work(&counter->work);
		if (!err)
			err = READ_ONCE(counter->err);
		if (err == -ENOSPC)
			NL_SET_ERR_MSG(extack, STK_NO_MORE_WATCHPOINTS);
		else if (err == -EBUSY)
			NL_SET_ERR_MSG(
				extack,
				"the hardware's counters are all in use; stop other profilers, or name fewer");
		else if (err && err != -ENOMEM)
			NL_SET_ERR_MSG(
				extack,
				"a CPU can't sample that counter; leave it out with a filter");
		if (err)
			return err;
	}
	return 0;
}

/*
 * The kernel waits for grace periods after each tracepoint, under one mutex. Expedited ones can need
 * a worker on a CPU that a real-time thread keeps.
 */
static void stk_counter_release_all(struct stk_perf_counter *counter,
				    bool hurries)
{
	int cpu;

	if (hurries)
		rcu_expedite_gp();
	for_each_possible_cpu(cpu)
		stk_counter_release(counter, cpu);
	if (hurries)
		rcu_unexpedite_gp();
}

void stk_counters_remove(struct stk_capture *capture)
{
	struct stk_perf_counter *counter, *next;
	unsigned int count = 0;
	bool hurries = false;

	if (list_empty(&capture->perf_counters))
		return;
	list_for_each_entry(counter, &capture->perf_counters, node) {
		stk_hotplug_remove(&counter->hotplug);
		cancel_work_sync(&counter->work);
		if (stk_counter_watches(counter))
			stk_watchpoint_destroy(counter->watchpoint);
		/* A few are not worth the interrupts. Looking for that thread walks all tasks. */
		if (STK_HAS_PART(HOOKS) && count++ % 64 == 4)
			hurries = !stk_hog_exists();
		stk_counter_release_all(counter, hurries);
	}
	/* A software event is found under RCU. */
	synchronize_rcu();
	list_for_each_entry_safe(counter, next, &capture->perf_counters, node)
		kfree(counter);
	INIT_LIST_HEAD(&capture->perf_counters);
}
