// SPDX-License-Identifier: GPL-2.0
/* The buffers of all CPUs: sizing them, feeding them, and waking the reader. */

#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "base/guard.h"
#include "capture/capture.h"
#include "sink/history.h"
#include "sink/sink.h"
#include "trigger/trigger.h"

/* A smaller buffer means that memory is scarce, or that the owner wants little of it used. */
#define STK_MIN_SPARED_BUFFER SZ_1M

static void stk_sink_wake_late(struct work_struct *work)
{
	wake_up_interruptible(
		&container_of(work, struct stk_sink, late_wake)->readers);
}

static void stk_sink_wake(struct irq_work *work)
{
	struct stk_sink *sink = container_of(work, struct stk_sink, wake);

	/* There the lock of a wait queue can sleep. */
	if (STK_IS_RT)
		queue_work(system_dfl_wq, &sink->late_wake);
	else
		wake_up_interruptible(&sink->readers);
}

/* On 32 bits, vmalloc() can run out of addresses long before it runs out of memory. */
static unsigned long stk_sink_address_space(void)
{
#if BITS_PER_LONG == 32
	return VMALLOC_END - VMALLOC_START;
#else
	return ULONG_MAX;
#endif
}

static int stk_sink_init_cpu(struct stk_sink *sink, int cpu)
{
	struct stk_sink_cpu *own = per_cpu_ptr(sink->percpu, cpu);
	int node = cpu_to_node(cpu);
	int err;

	own->present = true;
	if (sink->kind != STK_SINK_TABLE)
		return stk_ring_init(&own->ring, sink->size);
	err = stk_table_init(&own->tables[0], sink->size / 2, node);
	if (err)
		return err;
	return stk_table_init(&own->tables[1], sink->size / 2, node);
}

int stk_sink_init(struct stk_sink *sink, u32 kind, u32 size,
		  struct netlink_ext_ack *extack)
{
	int cpu, err;

	stk_init_hard_irq_work(&sink->wake, stk_sink_wake);
	INIT_WORK(&sink->late_wake, stk_sink_wake_late);
	init_waitqueue_head(&sink->readers);
	mutex_init(&sink->read_lock);

	if (kind < STK_SINK_RING || kind > STK_SINK_HISTORY)
		return stk_refuse(extack, -EINVAL, "unknown kind of sink");
	if (size < STK_MIN_BUFFER || size > STK_MAX_BUFFER)
		return stk_refuse(extack, -ERANGE,
				  "a buffer holds from 4 KiB to 1 GiB");
	sink->kind = kind;
	sink->size = PAGE_ALIGN(size);
	if (kind != STK_SINK_TABLE)
		sink->size = roundup_pow_of_two(sink->size);

	sink->cpus = kzalloc(sizeof(*sink->cpus), GFP_KERNEL);
	sink->percpu = alloc_percpu(struct stk_sink_cpu);
	if (!sink->cpus || !sink->percpu)
		return -ENOMEM;

	/*
	 * Offline CPUs get a buffer. Merely possible ones don't: a virtual
	 * machine can have hundreds that will never be plugged in.
	 */
	cpumask_copy(sink->cpus, cpu_present_mask);

	/* Refuse, rather than wake the OOM killer on a user's typing error. */
	if (stk_sink_memory(sink) >> PAGE_SHIFT >
		    max(si_mem_available(), 0L) / 2 ||
	    stk_sink_memory(sink) > stk_sink_address_space() / 4 * 3)
		return -ENOMEM;

	for_each_cpu(cpu, sink->cpus) {
		err = stk_sink_init_cpu(sink, cpu);
		if (err)
			return err;
	}
	return 0;
}

/*
 * A burst of new stacks can fill a table before the reader gets to run. It seldom comes on many
 * CPUs at once, so they share the room for it.
 */
void stk_sink_add_spares(struct stk_sink *sink, u32 memory)
{
	u32 size = sink->size / 2, i;

	if (sink->kind != STK_SINK_TABLE || sink->size < STK_MIN_SPARED_BUFFER)
		return;
	memory = min_t(u64, memory,
		       (u64)max(si_mem_available(), 0L) * PAGE_SIZE / 8);
	memory = min_t(u64, memory, stk_sink_address_space() / 8);
	for (i = 0; i < STK_MAX_SPARES && i < memory / size; i++) {
		if (stk_table_init(&sink->spares[i], size, NUMA_NO_NODE))
			return;
		__set_bit(i, &sink->free_spares);
	}
}

static void stk_sink_put_spare(struct stk_sink *sink, struct stk_table *spare)
{
	/* Pairs with stk_sink_overflow(): the table is clear. */
	smp_mb__before_atomic();
	set_bit(spare - sink->spares, &sink->free_spares);
}

/* Where to count what does not fit @table, or NULL. Inside the guard, on the table's CPU. */
static noinline struct stk_table *stk_sink_overflow(struct stk_sink *sink,
						    struct stk_table *table)
{
	unsigned long free;

	while (!READ_ONCE(table->overflow) &&
	       (free = READ_ONCE(sink->free_spares))) {
		unsigned int i = __ffs(free);

		/* An NMI may have added one meanwhile. */
		if (test_and_clear_bit(i, &sink->free_spares) &&
		    cmpxchg(&table->overflow, NULL, &sink->spares[i]))
			stk_sink_put_spare(sink, &sink->spares[i]);
	}
	return READ_ONCE(table->overflow);
}

void stk_sink_destroy(struct stk_sink *sink)
{
	int cpu, i;

	for (i = 0; i < STK_MAX_SPARES; i++)
		stk_table_destroy(&sink->spares[i]);
	if (sink->percpu) {
		irq_work_sync(&sink->wake);
		cancel_work_sync(&sink->late_wake);
		for_each_possible_cpu(cpu) {
			struct stk_sink_cpu *own = per_cpu_ptr(sink->percpu,
							       cpu);

			stk_ring_destroy(&own->ring);
			stk_table_destroy(&own->tables[0]);
			stk_table_destroy(&own->tables[1]);
		}
	}
	free_percpu(sink->percpu);
	kfree(sink->cpus);
}

int stk_sink_map(struct stk_sink *sink, struct vm_area_struct *vma)
{
	unsigned long cpu = vma->vm_pgoff;

	if (sink->kind != STK_SINK_RING || cpu >= nr_cpu_ids ||
	    !cpumask_test_cpu(cpu, sink->cpus))
		return -EINVAL;
	return stk_ring_map(&per_cpu_ptr(sink->percpu, cpu)->ring, vma);
}

static struct stk_table *stk_sink_table(struct stk_sink *sink, int cpu,
					unsigned int index)
{
	return &per_cpu_ptr(sink->percpu, cpu)->tables[index];
}

bool stk_sink_filling(struct stk_sink *sink)
{
	unsigned int counting = READ_ONCE(sink->counting);
	int cpu;

	if (sink->overwrites)
		return false;
	for_each_cpu(cpu, sink->cpus) {
		struct stk_sink_cpu *own = per_cpu_ptr(sink->percpu, cpu);

		if (sink->kind == STK_SINK_RING ?
			    stk_ring_filling(&own->ring) :
			    stk_table_filling(&own->tables[counting]))
			return true;
	}
	return false;
}

/* Takes the counting tables away from the handlers, if they hold anything. */
static bool stk_sink_begin_round(struct stk_sink *sink)
{
	int cpu;

	for_each_cpu(cpu, sink->cpus) {
		if (stk_table_empty(stk_sink_table(sink, cpu, sink->counting)))
			continue;
		/* Pairs with stk_sink_count(): the other tables are clear. */
		smp_store_release(&sink->counting, !sink->counting);
		stk_guard_wait();
		return true;
	}
	return false;
}

/* As stk_table_drain(), with the spares of @table, which are given back. */
static ssize_t stk_sink_drain(struct stk_sink *sink, struct stk_table *table,
			      char __user *buf, size_t size)
{
	ssize_t copied = stk_table_drain(table, buf, size);

	while (!copied && table->overflow) {
		struct stk_table *spare = table->overflow;

		copied = stk_table_drain(spare, buf, size);
		if (!stk_table_empty(spare))
			break;
		table->overflow = spare->overflow;
		spare->overflow = NULL;
		stk_sink_put_spare(sink, spare);
	}
	return copied;
}

ssize_t stk_sink_read(struct stk_sink *sink, char __user *buf, size_t size)
{
	ssize_t copied = 0;
	int cpu;

	BUILD_BUG_ON(STK_EVENT_MAX + STK_VALUES_ROOM +
			     STK_USTACK_MAX(STK_EVENT_WORDS) >
		     STK_MIN_READ);
	if (sink->kind != STK_SINK_TABLE || size < STK_MIN_READ)
		return -EINVAL;
	if (mutex_lock_killable(&sink->read_lock))
		return -EINTR;

	if (sink->in_round || stk_sink_begin_round(sink)) {
		for_each_cpu(cpu, sink->cpus) {
			copied = stk_sink_drain(sink,
						stk_sink_table(sink, cpu,
							       !sink->counting),
						buf, size);
			if (copied)
				break;
		}
		sink->in_round = copied;
	}
	mutex_unlock(&sink->read_lock);
	return copied;
}

static noinline void stk_sink_overwrite(struct stk_capture *capture,
					struct stk_ring *ring, u32 size)
{
	u64 dropped = stk_ring_make_room(ring, size);

	this_cpu_sub(capture->counters->events, dropped);
	stk_capture_lose(capture, STK_LOSS_OVERWRITTEN, dropped);
}

static STK_HOT_INLINE bool __stk_sink_begin(struct stk_capture *capture,
					    struct stk_sink_write *write,
					    u32 size, u64 count)
{
	struct stk_sink_cpu *own = raw_cpu_ptr(capture->sink.percpu);

	if (unlikely(!own->present)) {
		stk_capture_lose(capture, STK_LOSS_NEW_CPU, count);
		return false;
	}
	if (unlikely(capture->pulls) && !stk_trigger_pull(capture->pulls, NULL))
		return false;
	write->count = count;
	write->ring = &own->ring;
	write->was_filling = stk_ring_filling(write->ring);
	if (unlikely(capture->sink.overwrites))
		stk_sink_overwrite(capture, write->ring, size);
	if (likely(stk_ring_reserve(write->ring, size, &write->pos)))
		return true;
	stk_capture_lose(capture, STK_LOSS_RING_FULL, count);
	return false;
}

static STK_HOT_INLINE void __stk_sink_end(struct stk_capture *capture,
					  struct stk_sink_write *write)
{
	stk_ring_commit(write->ring);
	this_cpu_add(capture->counters->events, write->count);
	if (!write->was_filling && stk_ring_filling(write->ring) &&
	    !capture->sink.overwrites)
		irq_work_queue(&capture->sink.wake);
}

bool stk_sink_begin(struct stk_capture *capture, struct stk_sink_write *write,
		    u32 size, u64 count)
{
	return __stk_sink_begin(capture, write, size, count);
}

void stk_sink_end(struct stk_capture *capture, struct stk_sink_write *write)
{
	__stk_sink_end(capture, write);
}

static noinline void stk_sink_append(struct stk_capture *capture,
				     struct stk_event *event)
{
	struct stk_sink_write write;

	event->time = ktime_get_mono_fast_ns();
	if (!__stk_sink_begin(capture, &write, event->header.size,
			      event->count))
		return;
	stk_ring_copy(write.ring, &write.pos, event, event->header.size);
	__stk_sink_end(capture, &write);
}

static __always_inline struct stk_table *stk_sink_own_table(
	struct stk_sink *sink)
{
	/* Pairs with stk_sink_begin_round(). */
	unsigned int counting = smp_load_acquire(&sink->counting);

	return &raw_cpu_ptr(sink->percpu)->tables[counting];
}

static __always_inline bool stk_sink_account(struct stk_capture *capture,
					     enum stk_table_result result,
					     u64 count, bool is_event)
{
	if (unlikely(result == STK_TABLE_FULL)) {
		stk_capture_lose(capture, STK_LOSS_TABLE_FULL, count ?: 1);
		return false;
	}
	if (is_event)
		this_cpu_add(capture->counters->events, count);
	if (unlikely(result == STK_TABLE_FILLING))
		irq_work_queue(&capture->sink.wake);
	return true;
}

static noinline void stk_sink_count(struct stk_capture *capture,
				    struct stk_event *event)
{
	struct stk_table *table = stk_sink_own_table(&capture->sink);
	enum stk_table_result result;

	do {
		result = stk_table_count(table, event);
	} while (unlikely(result == STK_TABLE_FULL) &&
		 (table = stk_sink_overflow(&capture->sink, table)));
	stk_sink_account(capture, result, event->count, true);
}

u64 __stk_sink_sum(struct stk_capture *capture, struct stk_event *event,
		   const struct stk_span *span, bool has_extra)
{
	struct stk_sink_cpu *own = raw_cpu_ptr(capture->sink.percpu);
	struct stk_span *part = (void *)event + event->header.size;
	struct stk_table *table = stk_sink_own_table(&capture->sink);
	enum stk_table_result result;

	if (unlikely(!own->present)) {
		stk_capture_lose(capture, STK_LOSS_NEW_CPU, event->count);
		return 0;
	}
	*part = *span;
	part->header.type = STK_PART_SPAN;
	part->header.size = sizeof(*part);
	if (stk_span_is_measure(span))
		part->longest = span->total;
	else
		part->id = ++own->last_id * nr_cpu_ids + raw_smp_processor_id();
	event->header.size += sizeof(*part);

	do {
		result = stk_table_sum(table, event, has_extra);
	} while (unlikely(result == STK_TABLE_FULL) &&
		 (table = stk_sink_overflow(&capture->sink, table)));
	return stk_sink_account(capture, result, event->count,
				!stk_span_is_measure(part)) ?
		       part->id :
		       0;
}

void stk_sink_measure(struct stk_capture *capture, const struct stk_span *span,
		      const struct stk_who *who)
{
	struct {
		struct stk_event event;
		struct stk_who who;
		struct stk_span room;
	} measure;

	stk_collect_head(&measure.event, raw_smp_processor_id());
	measure.event.header.size = sizeof(measure.event);
	if (who) {
		measure.who = *who;
		measure.event.header.size += sizeof(*who);
	}
	stk_sink_sum(capture, (void *)&measure, span);
}

/* An event exists only on a CPU that has buffers: it was built in one. */
void stk_sink_put(struct stk_capture *capture, struct stk_event *event)
{
	if (capture->sink.kind == STK_SINK_TABLE)
		stk_sink_count(capture, event);
	else if (capture->sink.kind == STK_SINK_RING)
		stk_sink_append(capture, event);
	else
		stk_history_put(capture, event);
}
