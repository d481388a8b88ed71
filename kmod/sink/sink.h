/* SPDX-License-Identifier: GPL-2.0 */
/* Where a capture's events go: a ring, a table or a history on each CPU. */
#ifndef STK_SINK_H
#define STK_SINK_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <net/netlink.h>
#include <stk/netlink.h>

#include "sink/ring.h"
#include "sink/table.h"

#define STK_MAX_SPARES 16

struct stk_capture;

struct stk_sink_cpu {
	bool present;
	struct stk_ring ring;
	struct stk_table tables[2]; /* one counts while the other is drained */
	u64 last_id; /* of a span */
	/* Of a history, which is kept in @ring. */
	bool writing;
	u64 overwritten; /* the time of the latest event that had to go */
};

struct stk_sink {
	enum stk_sink_kind kind;
	unsigned int counting; /* the index in @tables */
	struct stk_sink_cpu __percpu *percpu;
	u32 size;
	struct cpumask *cpus; /* those that have a buffer */
	bool overwrites; /* a ring is a black box */
	bool frozen; /* a history takes no events */

	/* A handler may run under any lock, so it can't wake anyone itself. */
	struct irq_work wake ____cacheline_aligned;
	struct work_struct late_wake;
	wait_queue_head_t readers;

	struct mutex read_lock; /* changing @counting, and the drained tables */
	bool in_round;

	/* Tables that any CPU may take, until they are drained. */
	unsigned long free_spares; /* bit n: @spares[n] */
	struct stk_table spares[STK_MAX_SPARES];
};

/* These may sleep. A sink whose init failed is still to be destroyed. */
int stk_sink_init(struct stk_sink *sink, u32 kind, u32 size,
		  struct netlink_ext_ack *extack);
/* Up to @memory in all, for a sink of tables. Makes do with less if memory is short. */
void stk_sink_add_spares(struct stk_sink *sink, u32 memory);
void stk_sink_destroy(struct stk_sink *sink);
ssize_t stk_sink_read(struct stk_sink *sink, char __user *buf, size_t size);
int stk_sink_map(struct stk_sink *sink, struct vm_area_struct *vma);
bool stk_sink_filling(struct stk_sink *sink);

/* In bytes, on all CPUs. */
static inline u64 stk_sink_memory(const struct stk_sink *sink)
{
	return (u64)sink->size * cpumask_weight(sink->cpus);
}

/* The rest runs inside the guard, and counts each event as kept or lost. */
void stk_sink_put(struct stk_capture *capture, struct stk_event *event);

/*
 * For a table, and not in a handler that has interrupted another. Adds @span to @event, which
 * has room for it, and returns the id by which measures can refer to that; or 0.
 */
u64 __stk_sink_sum(struct stk_capture *capture, struct stk_event *event,
		   const struct stk_span *span, bool has_extra);
#define stk_sink_sum(capture, event, span) \
	__stk_sink_sum(capture, event, span, false)
/* The same, for an event that ends with a struct stk_blocks. */
#define stk_sink_sum_blocks(capture, event, span) \
	__stk_sink_sum(capture, event, span, true)
/* The same for an event that is only a measure. @who may be NULL. */
void stk_sink_measure(struct stk_capture *capture, const struct stk_span *span,
		      const struct stk_who *who);

/* For an event that comes in pieces, through stk_ring_copy(). */
struct stk_sink_write {
	struct stk_ring *ring;
	u64 count; /* the events that the record stands for */
	u32 pos;
	bool was_filling;
};

bool stk_sink_begin(struct stk_capture *capture, struct stk_sink_write *write,
		    u32 size, u64 count);
void stk_sink_end(struct stk_capture *capture, struct stk_sink_write *write);

#endif /* STK_SINK_H */
