// SPDX-License-Identifier: GPL-2.0
/*
 * A ring whose writer moves the tail itself, over the oldest events. It can't be
 * mapped, so unlike in other rings the tail and the sizes are to be trusted.
 */

#include <linux/timekeeping.h>

#include "capture/capture.h"
#include "sink/history.h"

/* An aligned word never wraps round the end. */
static void *stk_history_word(const struct stk_ring *ring, u32 pos)
{
	return ring->data + (pos & (ring->size - 1));
}

static u32 stk_history_used(const struct stk_ring *ring)
{
	return ring->control->head - ring->control->tail;
}

static void stk_history_drop_oldest(struct stk_sink_cpu *own)
{
	struct stk_ring *ring = &own->ring;
	u32 tail = ring->control->tail;
	const struct stk_header *header = stk_history_word(ring, tail);
	const u64 *time =
		stk_history_word(ring, tail + offsetof(struct stk_event, time));

	own->overwritten = *time;
	ring->control->tail = tail + header->size;
}

static bool stk_history_append(struct stk_sink_cpu *own,
			       const struct stk_event *event)
{
	struct stk_ring *ring = &own->ring;
	u32 size = event->header.size, pos;

	if (size > ring->size)
		return false;
	while (size > ring->size - stk_history_used(ring))
		stk_history_drop_oldest(own);
	if (!stk_ring_reserve(ring, size, &pos))
		return false;
	stk_ring_copy(ring, &pos, event, size);
	stk_ring_commit(ring);
	return true;
}

void stk_history_put(struct stk_capture *capture, struct stk_event *event)
{
	struct stk_sink_cpu *own = raw_cpu_ptr(capture->sink.percpu);

	/* Pairs with stk_history_thaw(). */
	if (smp_load_acquire(&capture->sink.frozen))
		return;
	/* An NMI could overwrite the very record that it interrupted. */
	if (READ_ONCE(own->writing)) {
		stk_capture_lose(capture, STK_LOSS_NESTED, event->count);
		return;
	}
	WRITE_ONCE(own->writing, true);
	barrier();
	event->time = ktime_get_mono_fast_ns();
	if (stk_history_append(own, event))
		this_cpu_add(capture->counters->events, event->count);
	else
		stk_capture_lose(capture, STK_LOSS_RING_FULL, event->count);
	barrier();
	WRITE_ONCE(own->writing, false);
}

u64 stk_history_overwritten(const struct stk_sink *sink)
{
	u64 latest = 0;
	int cpu;

	for_each_cpu(cpu, sink->cpus)
		latest = max(latest,
			     per_cpu_ptr(sink->percpu, cpu)->overwritten);
	return latest;
}

void stk_history_read(const struct stk_sink *sink, struct stk_readout *out)
{
	int cpu;

	for_each_cpu(cpu, sink->cpus) {
		const struct stk_ring *ring =
			&per_cpu_ptr(sink->percpu, cpu)->ring;
		u32 start = ring->control->tail & (ring->size - 1);
		u32 used = stk_history_used(ring);
		u32 first = min(used, ring->size - start);

		stk_readout_add(out, ring->data + start, first);
		stk_readout_add(out, ring->data, used - first);
	}
}

void stk_history_thaw(struct stk_sink *sink)
{
	int cpu;

	for_each_cpu(cpu, sink->cpus) {
		struct stk_sink_cpu *own = per_cpu_ptr(sink->percpu, cpu);

		own->ring.control->tail = own->ring.control->head;
		own->overwritten = 0;
	}
	/* Pairs with stk_history_put(). */
	smp_store_release(&sink->frozen, false);
}
