// SPDX-License-Identifier: GPL-2.0
/*
 * Samples by a timer on each CPU. perf's cpu-clock is such a timer too, but it needs
 * CONFIG_PERF_EVENTS, is throttled, and does not tell of the periods that it misses.
 */

#include <linux/hrtimer.h>
#include <linux/slab.h>
#include <asm/irq_regs.h>

#include "source/clock.h"
#include "source/hotplug.h"

#define STK_MAX_CLOCK_PERIOD (3600ULL * NSEC_PER_SEC)

struct stk_clock_cpu {
	struct hrtimer timer;
	struct stk_clock *clock;
	u64 owed; /* periods that passed during the last sample */
};

struct stk_clock {
	const struct stk_source *source;
	ktime_t period;
	struct stk_hotplug hotplug;
	struct stk_clock_cpu __percpu *cpus;
};

static enum hrtimer_restart stk_clock_tick(struct hrtimer *timer)
{
	struct stk_clock_cpu *own = container_of(timer, struct stk_clock_cpu,
						 timer);
	const struct stk_origin origin = { STK_AT_SAMPLE,
					   .regs = get_irq_regs() };
	/* If it is late, interrupts were off, and the task has been here all along. */
	u64 periods = own->owed +
		      hrtimer_forward_now(timer, own->clock->period);
	struct stk_guard guard;

	own->owed = 0;
	if (periods && (!is_idle_task(current) || in_serving_softirq()) &&
	    stk_guard_enter(&guard)) {
		stk_collect_sample(own->clock->source, &guard, &origin,
				   periods);
		stk_guard_exit(&guard);
		/* A timer that is due again at once makes the kernel report a hang. */
		own->owed = hrtimer_forward_now(timer, own->clock->period);
	}
	return HRTIMER_RESTART;
}

static void stk_clock_start_here(void *data)
{
	struct stk_clock *clock = data;

	hrtimer_start(&this_cpu_ptr(clock->cpus)->timer, clock->period,
		      HRTIMER_MODE_REL_PINNED_HARD);
}

static void stk_clock_up(struct stk_hotplug *hotplug, unsigned int cpu)
{
	struct stk_clock *clock = container_of(hotplug, struct stk_clock,
					       hotplug);

	if (stk_filter_has_cpu(&clock->source->capture->filter, cpu))
		smp_call_function_single(cpu, stk_clock_start_here, clock,
					 true);
}

static void stk_clock_down(struct stk_hotplug *hotplug, unsigned int cpu)
{
	struct stk_clock *clock = container_of(hotplug, struct stk_clock,
					       hotplug);

	hrtimer_cancel(&per_cpu_ptr(clock->cpus, cpu)->timer);
}

u64 stk_clock_tick_length(void)
{
	u64 resolution = stk_timer_resolution();

	return resolution > 1 ? resolution : 0;
}

u64 stk_clock_period(const struct stk_clock *clock)
{
	return max_t(u64, ktime_to_ns(clock->period), stk_clock_tick_length());
}

int stk_clock_add(struct stk_source *source, const struct stk_counter *request,
		  struct netlink_ext_ack *extack)
{
	struct stk_capture *capture = source->capture;
	struct stk_clock *clock;
	int cpu;

	if (capture->clock)
		return stk_refuse(extack, -EEXIST,
				  "the capture has its clock already");
	if (request->flags || request->config ||
	    request->period < STK_MIN_CLOCK_PERIOD ||
	    request->period > STK_MAX_CLOCK_PERIOD)
		return stk_refuse(
			extack, -EINVAL,
			"the clock takes only a period, from 100 us to an hour");
	clock = kzalloc(sizeof(*clock), GFP_KERNEL);
	if (!clock)
		return -ENOMEM;
	clock->cpus = alloc_percpu(struct stk_clock_cpu);
	if (!clock->cpus) {
		kfree(clock);
		return -ENOMEM;
	}

	clock->source = source;
	clock->period = ns_to_ktime(request->period);
	clock->hotplug.up = stk_clock_up;
	clock->hotplug.down = stk_clock_down;
	for_each_possible_cpu(cpu) {
		struct stk_clock_cpu *own = per_cpu_ptr(clock->cpus, cpu);

		own->clock = clock;
		hrtimer_setup(&own->timer, stk_clock_tick, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	}
	capture->clock = clock;
	return 0;
}

int stk_clock_arm(struct stk_clock *clock)
{
	return clock ? stk_hotplug_add(&clock->hotplug) : 0;
}

void stk_clock_destroy(struct stk_clock *clock)
{
	int cpu;

	if (!clock)
		return;
	stk_hotplug_remove(&clock->hotplug);
	for_each_possible_cpu(cpu)
		stk_clock_down(&clock->hotplug, cpu);
	free_percpu(clock->cpus);
	kfree(clock);
}
