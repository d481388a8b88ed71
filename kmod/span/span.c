// SPDX-License-Identifier: GPL-2.0
/* What all span sources have in common. */

#include <linux/slab.h>

#include "arch/arch.h"
#include "core/governor.h"
#include "span/span.h"

int stk_span_create(struct stk_capture *capture, const struct stk_span_ops *ops,
		    const struct nlattr *attr, struct netlink_ext_ack *extack)
{
	capture->span = kzalloc(ops->size, GFP_KERNEL);
	if (!capture->span)
		return -ENOMEM;
	capture->span->capture = capture;
	capture->span->ops = ops;
	return ops->create(capture->span, attr, extack);
}

int stk_span_check_collect(const struct stk_capture *capture,
			   struct netlink_ext_ack *extack)
{
	if (!(capture->collector.what & ~(STK_COLLECT_WHO | STK_COLLECT_KSTACK |
					  STK_COLLECT_PLAIN_UNWIND)))
		return 0;
	return stk_refuse(
		extack, -EINVAL,
		"this span collects only the task and its kernel stack");
}

int stk_span_attach(struct stk_span_source *spans, const char *name,
		    void *probe)
{
	if (WARN_ON_ONCE(spans->probe_count == ARRAY_SIZE(spans->probes)))
		return -E2BIG;
	return stk_tracepoint_attach(&spans->probes[spans->probe_count++], name,
				     probe, spans);
}

void stk_span_open(struct stk_span_source *spans)
{
	if (!spans)
		return;
	/* Pairs with stk_span_now() and stk_call_root(), which need the start and the seeding. */
	smp_store_release(&spans->open, true);
}

void stk_span_disarm(struct stk_span_source *spans)
{
	while (spans && spans->probe_count)
		stk_tracepoint_detach(&spans->probes[--spans->probe_count]);
	if (spans && spans->ops->stop)
		spans->ops->stop(spans);
}

int stk_span_sweep(struct stk_span_source *spans, struct stk_opens *opens,
		   bool (*ends)(struct stk_open *open, void *data))
{
	for (; !(spans->next_bucket >> opens->bucket_bits);
	     spans->next_bucket++) {
		if (!READ_ONCE(opens->buckets[spans->next_bucket].first))
			continue;
		stk_opens_sweep(opens, spans->next_bucket, ends, spans);
		if (stk_sink_filling(&spans->capture->sink))
			return -EAGAIN;
	}
	return 0;
}

void stk_span_release(struct stk_span_source *spans)
{
	if (spans && spans->ops->release)
		spans->ops->release(spans);
	kfree(spans);
}

struct stk_event *stk_span_take(struct stk_span_source *spans,
				const struct stk_guard *guard,
				const struct stk_origin *origin,
				struct stk_span *span)
{
	bool in_irq = stk_in_interrupt(origin->kind);
	struct stk_capture *capture = spans->capture;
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

unsigned long stk_span_argument(const struct stk_origin *origin, unsigned int n)
{
	int index = stk_arch_argument_index(n);
	unsigned long word;

	if (index >= 0)
		return ((const unsigned long *)origin->regs)[index];
	return stk_arch_stack_argument(origin, n, &word) ? word : 0;
}
