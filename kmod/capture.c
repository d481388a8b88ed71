// SPDX-License-Identifier: GPL-2.0
/* The life of a capture: made, started once, stopped once, destroyed. */

#include <linux/security.h>
#include <linux/slab.h>

#include "capture.h"
#include "guard.h"
#include "retired.h"
#include "source/hook.h"
#include "span/tree.h"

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

	err = stk_collector_init(capture, attrs, extack);
	if (err)
		return err;

	if (attrs[STK_A_TREE]) {
		err = stk_tree_create(capture, attrs[STK_A_TREE], extack);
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

	if (!attrs[STK_A_SINK] || !attrs[STK_A_BUFFER_SIZE]) {
		NL_SET_ERR_MSG(extack,
			       "a capture needs a sink and a buffer size");
		return ERR_PTR(-EINVAL);
	}

	/* A module could ignore lockdown; that is not what its owner wants. */
	err = security_locked_down(LOCKDOWN_KPROBES);
	if (err) {
		NL_SET_ERR_MSG(
			extack,
			"lockdown forbids tracing; boot without lockdown=confidentiality");
		return ERR_PTR(err);
	}

	capture = kzalloc(sizeof(*capture), GFP_KERNEL);
	if (!capture)
		return ERR_PTR(-ENOMEM);
	mutex_init(&capture->lock);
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

int stk_capture_start(struct stk_capture *capture,
		      struct netlink_ext_ack *extack)
{
	int err = 0;

	if (capture->state != STK_CAPTURE_NEW) {
		NL_SET_ERR_MSG(extack, "a capture starts only once");
		return -EBUSY;
	}
	capture->state = STK_CAPTURE_STARTED;

	err = stk_hooks_arm(capture, extack);
	if (!err && capture->trees)
		err = stk_tree_start(capture->trees, extack);
	if (err) {
		stk_capture_stop(capture);
		return err;
	}

	stk_hooks_forget_missed(capture);
	/* Pairs with stk_capture_live(). */
	smp_store_release(&capture->live, true);

	err = capture->trees ? stk_tree_open(capture->trees) : 0;
	if (err)
		stk_capture_stop(capture);
	return err;
}

void stk_capture_stop(struct stk_capture *capture)
{
	if (capture->live) {
		WRITE_ONCE(capture->live, false);
		stk_guard_wait();
		stk_hooks_count_missed(capture);
	}
	if (capture->state != STK_CAPTURE_STOPPED) {
		if (capture->trees)
			stk_tree_stop(capture->trees);
		if (capture->hooks)
			stk_hooks_disarm(capture);
	}
	capture->state = STK_CAPTURE_STOPPED;
}

void stk_capture_totals(struct stk_capture *capture, struct stk_counters *sum)
{
	int cpu, i;

	if (capture->live)
		stk_hooks_count_missed(capture);

	memset(sum, 0, sizeof(*sum));
	for_each_possible_cpu(cpu) {
		const struct stk_counters *counters =
			per_cpu_ptr(capture->counters, cpu);

		sum->events += READ_ONCE(counters->events);
		for (i = 0; i < STK_LOSS_KINDS; i++)
			sum->lost[i] += READ_ONCE(counters->lost[i]);
	}
}

/* Also takes a capture that is half built. */
void stk_capture_destroy(struct stk_capture *capture)
{
	stk_capture_stop(capture);
	stk_hooks_destroy(capture->hooks);
	stk_tree_destroy(capture->trees);
	stk_collector_destroy(&capture->collector);
	stk_sink_destroy(&capture->sink);
	stk_filter_destroy(&capture->filter);
	free_percpu(capture->counters);
	stk_retired_release();
	mutex_destroy(&capture->lock);
	kfree(capture);
}
