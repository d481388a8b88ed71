/* SPDX-License-Identifier: GPL-2.0 */
/* A capture: source -> filter -> [span] -> collect -> sink. */
#ifndef STK_CAPTURE_H
#define STK_CAPTURE_H

#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <net/netlink.h>
#include <stk/netlink.h>
#include <stk/record.h>

#include "collect/event.h"
#include "filter.h"
#include "guard.h"
#include "sink/sink.h"

struct stk_hooks;
struct stk_tree_span;

enum stk_capture_state {
	STK_CAPTURE_NEW,
	STK_CAPTURE_STARTED,
	STK_CAPTURE_STOPPED,
};

struct stk_counters {
	u64 events;
	u64 lost[STK_LOSS_KINDS];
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
	struct stk_tree_span *trees; /* NULL if each hit is an event */
	struct stk_collector collector;
	struct stk_sink sink;

	struct mutex lock; /* the commands, and the fields below */
	enum stk_capture_state state;
	struct stk_hooks *hooks;
};

/* All of these may sleep. A capture is made for the calling process. */
struct stk_capture *stk_capture_create(struct nlattr **attrs,
				       struct netlink_ext_ack *extack);
void stk_capture_destroy(struct stk_capture *capture);

/* The caller holds @capture->lock. */
int stk_capture_start(struct stk_capture *capture,
		      struct netlink_ext_ack *extack);
void stk_capture_stop(struct stk_capture *capture);
void stk_capture_totals(struct stk_capture *capture, struct stk_counters *sum);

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

#endif /* STK_CAPTURE_H */
