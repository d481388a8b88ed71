// SPDX-License-Identifier: GPL-2.0
/*
 * A cross call that gives up. People ask for a task dump when something hangs,
 * and smp_call_function_single() would hang with a CPU that has interrupts off.
 */

#include <linux/atomic.h>
#include <linux/completion.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/smp.h>

#include "source/visit.h"

/* Long enough for a virtual CPU that its host has not run for a while. */
#define STK_VISIT_TIMEOUT (2 * HZ)

enum {
	STK_VISIT_IDLE,
	STK_VISIT_SENT,
	STK_VISIT_RUNNING,
	STK_VISIT_ABANDONED, /* still queued; the CPU is known to be stuck */
};

struct stk_visit {
	call_single_data_t csd;
	atomic_t state;
	struct completion done;
	void (*function)(void *data);
	void *data;
};

static DEFINE_PER_CPU(struct stk_visit, stk_visits);
static DEFINE_MUTEX(stk_visit_lock);

static void stk_visit_arrive(void *info)
{
	struct stk_visit *visit = info;

	if (atomic_cmpxchg(&visit->state, STK_VISIT_SENT, STK_VISIT_RUNNING) !=
	    STK_VISIT_SENT) {
		atomic_set(&visit->state, STK_VISIT_IDLE);
		return;
	}
	visit->function(visit->data);
	complete(&visit->done);
}

static int stk_visit_send(struct stk_visit *visit, unsigned int cpu)
{
	/* Pairs with the cmpxchg on arrival. */
	atomic_set_release(&visit->state, STK_VISIT_SENT);
	if (smp_call_function_single_async(cpu, &visit->csd)) {
		atomic_set(&visit->state, STK_VISIT_IDLE);
		return -ENXIO;
	}

	if (!wait_for_completion_timeout(&visit->done, STK_VISIT_TIMEOUT)) {
		if (atomic_cmpxchg(&visit->state, STK_VISIT_SENT,
				   STK_VISIT_ABANDONED) == STK_VISIT_SENT)
			return -ETIMEDOUT;
		/* It arrived after all, and is using the caller's data. */
		wait_for_completion(&visit->done);
	}
	atomic_set(&visit->state, STK_VISIT_IDLE);
	return 0;
}

int stk_visit_cpu(unsigned int cpu, void (*function)(void *data), void *data)
{
	struct stk_visit *visit = per_cpu_ptr(&stk_visits, cpu);
	int err = -ETIMEDOUT;

	mutex_lock(&stk_visit_lock);
	if (atomic_read(&visit->state) == STK_VISIT_IDLE) {
		visit->function = function;
		visit->data = data;
		err = stk_visit_send(visit, cpu);
	}
	mutex_unlock(&stk_visit_lock);
	return err;
}

void __init stk_visit_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct stk_visit *visit = per_cpu_ptr(&stk_visits, cpu);

		visit->csd.func = stk_visit_arrive;
		visit->csd.info = visit;
		init_completion(&visit->done);
	}
}

/* A call that is still queued points into this module. */
void stk_visit_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		while (atomic_read(&per_cpu_ptr(&stk_visits, cpu)->state) !=
		       STK_VISIT_IDLE)
			schedule_timeout_uninterruptible(HZ / 10);
	}
	/* The last call may not have returned yet. */
	synchronize_rcu();
}
