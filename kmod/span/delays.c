// SPDX-License-Identifier: GPL-2.0
/*
 * Sums a thread's waits for a CPU, and finds out who ran during the longest.
 *
 * Each CPU remembers its latest switches. They are looked through only when a thread has
 * waited longer than ever before, which soon becomes rare.
 */

#include <linux/slab.h>

#include "core/comm.h"
#include "source/smp_call.h"
#include "span/delays.h"

#define STK_TENURES 256
/* Tasks that are told apart in one wait. The time of any more is left unexplained. */
#define STK_CANDIDATES 16

struct stk_tenure {
	u64 start;
	struct stk_who who;
};

struct stk_cpu_tenures {
	arch_spinlock_t lock; /* as a bucket's, and inside that */
	u64 count;
	struct stk_tenure ring[STK_TENURES];
	/* Room for this CPU's handlers, which needs no lock. */
	struct stk_holder candidates[STK_CANDIDATES];
	unsigned int candidate_count;
};

struct stk_tenures {
	struct stk_capture *capture;
	struct stk_cpu_tenures *cpus[]; /* NULL for one that has no buffer */
};

struct stk_tenures *stk_delays_create(struct stk_capture *capture)
{
	const arch_spinlock_t unlocked = __ARCH_SPIN_LOCK_UNLOCKED;
	struct stk_tenures *tenures;
	int cpu;

	tenures = kzalloc(sizeof(*tenures) +
				  nr_cpu_ids * sizeof(tenures->cpus[0]),
			  GFP_KERNEL);
	if (!tenures)
		return NULL;
	tenures->capture = capture;
	for_each_cpu(cpu, capture->sink.cpus) {
		tenures->cpus[cpu] = kvzalloc(sizeof(*tenures->cpus[cpu]),
					      GFP_KERNEL);
		if (!tenures->cpus[cpu]) {
			stk_delays_destroy(tenures);
			return NULL;
		}
		tenures->cpus[cpu]->lock = unlocked;
	}
	return tenures;
}

void stk_delays_destroy(struct stk_tenures *tenures)
{
	int cpu;

	if (!tenures)
		return;
	for_each_possible_cpu(cpu)
		kvfree(tenures->cpus[cpu]);
	kfree(tenures);
}

static void stk_tenure_add(struct stk_tenures *tenures,
			   struct stk_cpu_tenures *own,
			   struct task_struct *task, u64 now)
{
	struct stk_tenure *tenure = &own->ring[own->count++ % STK_TENURES];

	tenure->start = now;
	stk_collect_who(&tenure->who, task, STK_COLLECT_WHO,
			tenures->capture->collector.ns);
}

static void stk_delays_note_current(void *data)
{
	struct stk_tenures *tenures = data;
	struct stk_cpu_tenures *own = tenures->cpus[raw_smp_processor_id()];
	struct stk_guard guard;

	if (!own || !stk_guard_enter(&guard))
		return;
	arch_spin_lock(&own->lock);
	if (!own->count)
		stk_tenure_add(tenures, own, current, 0);
	arch_spin_unlock(&own->lock);
	stk_guard_exit(&guard);
}

void stk_delays_seed(struct stk_tenures *tenures)
{
	int cpu;

	for_each_online_cpu(cpu)
		stk_smp_call_timeout(cpu, stk_delays_note_current, tenures);
}

void stk_delays_switch(struct stk_tenures *tenures, struct task_struct *next,
		       u64 now)
{
	struct stk_cpu_tenures *own = tenures->cpus[raw_smp_processor_id()];
	/* It may have run another program since it got the CPU. */
	struct stk_comm comm = stk_comm_read(current->comm);

	if (unlikely(!own))
		return;
	arch_spin_lock(&own->lock);
	if (likely(own->count))
		__builtin_memcpy(
			own->ring[(own->count - 1) % STK_TENURES].who.comm,
			&comm, sizeof(comm));
	stk_tenure_add(tenures, own, next, now);
	arch_spin_unlock(&own->lock);
}

/* The later of a task's names counts, and comes first. */
static void stk_delays_blame(struct stk_cpu_tenures *own,
			     const struct stk_who *who, unsigned int cpu,
			     u64 time)
{
	struct stk_holder *holder = own->candidates;

	for (; holder < own->candidates + own->candidate_count; holder++) {
		/* The idle task has no id, nor has one outside the namespace. */
		if (holder->who.tid == who->tid && holder->cpu == cpu &&
		    (who->tid || !strcmp(holder->who.comm, who->comm))) {
			holder->time += time;
			return;
		}
	}
	if (own->candidate_count < STK_CANDIDATES) {
		*holder = (struct stk_holder){ .who = *who,
					       .time = time,
					       .cpu = cpu };
		own->candidate_count++;
	}
}

static void stk_delays_search(struct stk_tenures *tenures,
			      struct stk_cpu_tenures *own,
			      const struct stk_stay *stay, u64 from, u64 to)
{
	struct stk_cpu_tenures *history = tenures->cpus[stay->cpu];
	u64 i;

	if (!history)
		return;
	from = max(from, stay->since);
	arch_spin_lock(&history->lock);
	for (i = history->count;
	     i && history->count - i < STK_TENURES && to > from; i--) {
		const struct stk_tenure *tenure =
			&history->ring[(i - 1) % STK_TENURES];

		if (tenure->start >= to)
			continue;
		stk_delays_blame(own, &tenure->who, stay->cpu,
				 to - max(tenure->start, from));
		to = tenure->start;
	}
	arch_spin_unlock(&history->lock);
}

static noinline void stk_delays_explain(struct stk_tenures *tenures,
					struct stk_queued *queued, u64 from,
					u64 to)
{
	struct stk_cpu_tenures *own = tenures->cpus[raw_smp_processor_id()];
	unsigned int i, j;

	memset(queued->holders, 0, sizeof(queued->holders));
	if (!own)
		return;
	own->candidate_count = 0;
	stk_delays_search(tenures, own, &queued->last, from, to);
	if (queued->last.since)
		stk_delays_search(tenures, own, &queued->earlier, from,
				  min(queued->last.since, to));

	for (i = 0;
	     i < min_t(unsigned int, own->candidate_count, STK_MAX_HOLDERS);
	     i++) {
		for (j = i + 1; j < own->candidate_count; j++) {
			if (own->candidates[j].time > own->candidates[i].time)
				swap(own->candidates[i], own->candidates[j]);
		}
		queued->holders[i] = own->candidates[i];
	}
}

void stk_delays_end(struct stk_tenures *tenures, struct stk_queued *queued,
		    u64 since, u64 time)
{
	/* Before the start, time stands still. */
	if (!since && !time)
		return;
	queued->count++;
	queued->total += time;
	if (likely(time <= queued->worst))
		return;
	queued->worst = time;
	queued->worst_start = since;
	queued->has_worst = true;
	queued->unfinished = !stk_capture_live(tenures->capture);
	stk_delays_explain(tenures, queued, since, since + time);
}

void stk_delays_put(struct stk_tenures *tenures, struct stk_queued *queued,
		    const struct stk_who *who, u64 now)
{
	struct stk_capture *capture = tenures->capture;
	struct stk_event *event = raw_cpu_read(*capture->collector.scratch);
	struct stk_delays *part;

	if (!queued->count && !queued->run_time)
		return;
	if (event) {
		struct stk_who *copy = stk_collect_head(event,
							queued->last.cpu);

		*copy = *who;
		part = (void *)(copy + 1);
		*part = (struct stk_delays){
			.header = { STK_PART_DELAYS, 0, sizeof(*part) },
			.until = capture->start + now,
			.run_time = queued->run_time,
			.count = queued->count,
			.total = queued->total,
		};
		if (queued->has_worst) {
			part->header.flags = queued->unfinished ?
						     STK_DELAYS_UNFINISHED :
						     0;
			part->header.size += sizeof(queued->holders);
			part->worst = queued->worst;
			part->worst_start = capture->start +
					    queued->worst_start;
			memcpy(part->holders, queued->holders,
			       sizeof(queued->holders));
		}
		event->count = queued->switches;
		event->header.size = (void *)part + part->header.size -
				     (void *)event;
		stk_sink_put(capture, event);
	} else {
		stk_capture_lose(capture, STK_LOSS_NEW_CPU,
				 queued->switches ?: 1);
	}
	queued->put_at = now;
	queued->switches = 0;
	queued->run_time = 0;
	queued->count = 0;
	queued->total = 0;
	queued->has_worst = false;
}
