/* SPDX-License-Identifier: GPL-2.0 */
/* A capture: source -> filter -> [span] -> collect -> sink. */
#ifndef STK_CAPTURE_CAPTURE_H
#define STK_CAPTURE_CAPTURE_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/workqueue.h>
#include <net/netlink.h>
#include <stk/netlink.h>
#include <stk/record.h>

#include "base/guard.h"
#include "collect/event.h"
#include "core/attr.h"
#include "core/filter.h"
#include "core/hog.h"
#include "crash/pagelist.h"
#include "sink/sink.h"
#include "source/source.h"

struct stk_clock;
struct stk_span_source;
struct stk_hooks;
struct stk_listener;
struct stk_syscalls;
struct stk_trigger;

enum stk_capture_state {
	STK_CAPTURE_NEW,
	STK_CAPTURE_ARMED, /* a span is still getting ready */
	STK_CAPTURE_STARTED,
	STK_CAPTURE_STOPPED,
};

struct stk_counters {
	u64 events;
	u64 lost[STK_LOSS_KINDS];
	u64 rejected[STK_REJECT_KINDS];
};

/* See control/lockdown.h. */
struct stk_lockdown_poll {
	struct delayed_work work;
	struct file *file;
	bool stopped; /* the capture, whose readers have been woken */
};

struct stk_capture {
	/*
	 * Handlers do nothing unless this is set. It is set after the last hook
	 * is armed and cleared before the first is disarmed: all hooks count
	 * over the same time, and patching is not slowed by a busy handler.
	 */
	bool live;
	struct stk_counters __percpu *counters;
	struct stk_filter filter;
	struct stk_span_source *span; /* without one, each hit is an event */
	struct stk_collector collector;
	struct stk_sink sink;
	struct stk_source
		plain; /* with no id and no programs; the first of @sources */
	struct stk_trigger *trigger; /* of a history */
	struct stk_trigger *pulls; /* another capture's, which this one holds */
	struct stk_lockdown_poll lockdown; /* the file's */

	struct mutex lock; /* the commands, and the fields below */
	enum stk_capture_state state;
	bool is_stuck; /* a hook could not be taken out */
	size_t probe_memory; /* what the kernel keeps for its return probes */
	struct list_head sources;
	unsigned int source_count;
	struct stk_hooks *hooks;
	struct stk_clock *clock;
	struct stk_listener *listener;
	struct list_head perf_counters;
	struct stk_syscalls *syscalls;
	bool has_counters; /* or system calls; or had, before it stopped */
	/* The time in which it counts, in ns of CLOCK_MONOTONIC. */
	u64 start;
	u64 length;
	struct hrtimer deadline;
	struct work_struct expiry; /* disarms it after the deadline */
	struct stk_deferred release;
	/* From its start until it is disarmed, it is on the list of those to print at a crash. */
	struct list_head crash_node;
	pid_t owner;
	struct stk_pagelist pagelist; /* for an image of memory */
};

/* For how long a capture that has started has counted. Any context. */
static __always_inline u64 stk_capture_elapsed(const struct stk_capture *capture)
{
	return clamp_t(s64, ktime_get_mono_fast_ns() - capture->start, 0,
		       capture->length);
}

/* Any context. */
static __always_inline bool stk_capture_live(const struct stk_capture *capture)
{
	/* Pairs with stk_capture_start(), which prepared what handlers read. */
	return smp_load_acquire(&capture->live);
}

static __always_inline void stk_capture_lose(struct stk_capture *capture,
					     enum stk_loss cause, u64 count)
{
	this_cpu_add(capture->counters->lost[cause], count);
}

static __always_inline void stk_capture_reject(struct stk_capture *capture,
					       enum stk_reject cause)
{
	this_cpu_inc(capture->counters->rejected[cause]);
}

/* Inside the guard: whether a hit of the current task passes the filter. */
static __always_inline bool stk_capture_pass(struct stk_capture *capture,
					     bool in_irq)
{
	if (stk_filter_pass(&capture->filter, current, raw_smp_processor_id(),
			    in_irq))
		return true;
	stk_capture_reject(capture, STK_REJECT_TASK);
	return false;
}

/*
 * Inside the guard: whether a handler may go on to use the capture. Where RCU is
 * not watching, nothing would keep a module's unwind tables, a cgroup or the
 * half of a table from going away under it.
 */
static __always_inline bool stk_capture_admit(struct stk_capture *capture)
{
	if (unlikely(!stk_capture_live(capture)))
		return false;
	if (unlikely(!stk_guard_watched())) {
		if (stk_filter_ids(&capture->filter, current))
			stk_capture_lose(capture, STK_LOSS_IDLE, 1);
		return false;
	}
	return true;
}

#endif /* STK_CAPTURE_CAPTURE_H */
