/* SPDX-License-Identifier: GPL-2.0 */
/* One counter, for the files that implement source/counter.h. All may sleep. */
#ifndef STK_SOURCE_PERF_COUNTER_H
#define STK_SOURCE_PERF_COUNTER_H

#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "source/counter.h"
#include "source/hotplug.h"

struct stk_perf_counter {
	struct list_head node;
	struct stk_capture *capture;
	const struct stk_source *source;
	struct stk_watchpoint *watchpoint; /* or NULL */
	struct mutex
		lock; /* @attr and @events, which the loading of a module can change */
	struct perf_event_attr attr;
	struct stk_hotplug hotplug;
	/*
	 * An event stays off when its CPU comes back, and making one takes the hotplug
	 * lock. So a worker makes the events of the CPUs in @fresh.
	 */
	struct work_struct work;
	struct cpumask fresh;
	int err;
	struct perf_event *events[];
};

/* Makes the event of @cpu as @attr has it now. */
int stk_counter_renew(struct stk_perf_counter *counter, int cpu);

/* These exist with STK_HAS_WATCHPOINTS. The first fills in @attr, and sets @watchpoint. */
int stk_watchpoint_create(struct stk_perf_counter *counter,
			  const struct stk_counter *request,
			  struct nlattr **attrs,
			  struct netlink_ext_ack *extack);
int stk_watchpoint_arm(struct stk_watchpoint *watchpoint,
		       struct netlink_ext_ack *extack);
void stk_watchpoint_destroy(struct stk_watchpoint *watchpoint);
/* The handler of its events, in any context. */
void stk_watchpoint_hit(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs);

#endif /* STK_SOURCE_PERF_COUNTER_H */
