// SPDX-License-Identifier: GPL-2.0
/* What the spans that are their own source have in common. */

#include <linux/slab.h>

#include "arch/arch.h"
#include "core/governor.h"
#include "span/follower.h"

void *stk_follower_create(struct stk_capture *capture,
			  const struct stk_follower_ops *ops)
{
	struct stk_follower *follower = kzalloc(ops->size, GFP_KERNEL);

	if (follower) {
		follower->capture = capture;
		follower->ops = ops;
	}
	capture->follower = follower;
	return follower;
}

int stk_follower_check_collect(const struct stk_capture *capture,
			       struct netlink_ext_ack *extack)
{
	if (!(capture->collector.what & ~(STK_COLLECT_WHO | STK_COLLECT_KSTACK |
					  STK_COLLECT_PLAIN_UNWIND)))
		return 0;
	NL_SET_ERR_MSG(extack,
		       "this span collects only the task and its kernel stack");
	return -EINVAL;
}

int stk_follower_attach(struct stk_follower *follower, const char *name,
			void *probe)
{
	if (WARN_ON_ONCE(follower->probe_count == ARRAY_SIZE(follower->probes)))
		return -E2BIG;
	return stk_tracepoint_attach(&follower->probes[follower->probe_count++],
				     name, probe, follower);
}

int stk_follower_survey(struct stk_follower *follower)
{
	return follower && follower->ops->survey ?
		       follower->ops->survey(follower) :
		       0;
}

void stk_follower_open(struct stk_follower *follower)
{
	if (!follower)
		return;
	/* Pairs with stk_follower_now(), which needs the capture's start. */
	smp_store_release(&follower->open, true);
}

void stk_follower_disarm(struct stk_follower *follower)
{
	while (follower && follower->probe_count)
		stk_tracepoint_detach(
			&follower->probes[--follower->probe_count]);
}

int stk_follower_sweep(struct stk_follower *follower, struct stk_opens *opens,
		       bool (*ends)(struct stk_open *open, void *data))
{
	for (; !(follower->next_bucket >> opens->bucket_bits);
	     follower->next_bucket++) {
		if (!READ_ONCE(opens->buckets[follower->next_bucket].first))
			continue;
		stk_opens_sweep(opens, follower->next_bucket, ends, follower);
		if (stk_sink_filling(&follower->capture->sink))
			return -EAGAIN;
	}
	return 0;
}

int stk_follower_close(struct stk_follower *follower)
{
	return follower && follower->ops->close ?
		       follower->ops->close(follower) :
		       0;
}

void stk_follower_destroy(struct stk_follower *follower)
{
	if (follower && follower->ops->destroy)
		follower->ops->destroy(follower);
	kfree(follower);
}

struct stk_event *stk_follower_take(struct stk_follower *follower,
				    const struct stk_guard *guard,
				    const struct stk_origin *origin,
				    struct stk_span *span)
{
	bool in_irq = stk_in_interrupt(origin->kind);
	struct stk_capture *capture = follower->capture;
	bool is_slow = capture->collector.what & STK_COLLECT_KSTACK;
	struct stk_event *event;
	u64 start;

	if (is_slow && (in_irq || raw_irqs_disabled_flags(guard->irq_flags)) &&
	    stk_governor_paused()) {
		stk_capture_lose(capture, STK_LOSS_OVERLOAD, 1);
		return NULL;
	}
	if (!in_irq)
		return stk_collect_event(capture, guard, origin);

	span->header.flags = STK_SPAN_IN_IRQ;
	start = is_slow ? stk_governor_enter() : 0;
	event = stk_collect_interrupt(capture, guard, origin);
	if (start)
		stk_governor_exit(start);
	return event;
}

unsigned long stk_follower_argument(const struct stk_origin *origin,
				    unsigned int n)
{
	int index = stk_arch_argument_index(n);

	return index < 0 ? 0 : ((const unsigned long *)origin->regs)[index];
}
