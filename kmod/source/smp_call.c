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

#include "source/smp_call.h"

/* Long enough for a virtual CPU that its host has not run for a while. */
#define STK_SMP_CALL_TIMEOUT (2 * HZ)

enum {
	STK_SMP_CALL_IDLE,
	STK_SMP_CALL_SENT,
	STK_SMP_CALL_RUNNING,
	STK_SMP_CALL_ABANDONED, /* still queued; the CPU is known to be stuck */
};

struct stk_smp_call {
	call_single_data_t csd;
	atomic_t state;
	struct completion done;
	void (*function)(void *data);
	void *data;
};

static DEFINE_PER_CPU(struct stk_smp_call, stk_smp_calls);
static DEFINE_MUTEX(stk_smp_call_lock);

static void stk_smp_call_arrive(void *info)
{
	struct stk_smp_call *call = info;

	if (atomic_cmpxchg(&call->state, STK_SMP_CALL_SENT,
			   STK_SMP_CALL_RUNNING) != STK_SMP_CALL_SENT) {
		atomic_set(&call->state, STK_SMP_CALL_IDLE);
		return;
	}
	call->function(call->data);
	complete(&call->done);
}

static int stk_smp_call_send(struct stk_smp_call *call, unsigned int cpu)
{
	int err;

	/* Pairs with the cmpxchg on arrival. */
	atomic_set_release(&call->state, STK_SMP_CALL_SENT);
	err = smp_call_function_single_async(cpu, &call->csd);
	if (err) {
		atomic_set(&call->state, STK_SMP_CALL_IDLE);
		/* If it is busy, an earlier call has had no answer. */
		return err == -EBUSY ? -ETIMEDOUT : -ENXIO;
	}

	if (!wait_for_completion_timeout(&call->done, STK_SMP_CALL_TIMEOUT)) {
		if (atomic_cmpxchg(&call->state, STK_SMP_CALL_SENT,
				   STK_SMP_CALL_ABANDONED) == STK_SMP_CALL_SENT)
			return -ETIMEDOUT;
		/* It arrived after all, and is using the caller's data. */
		wait_for_completion(&call->done);
	}
	atomic_set(&call->state, STK_SMP_CALL_IDLE);
	return 0;
}

int stk_smp_call_timeout(unsigned int cpu, void (*function)(void *data),
			 void *data)
{
	struct stk_smp_call *call = per_cpu_ptr(&stk_smp_calls, cpu);
	int err = -ETIMEDOUT;

	mutex_lock(&stk_smp_call_lock);
	if (atomic_read(&call->state) == STK_SMP_CALL_IDLE) {
		call->function = function;
		call->data = data;
		err = stk_smp_call_send(call, cpu);
	}
	mutex_unlock(&stk_smp_call_lock);
	return err;
}

void __init stk_smp_call_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct stk_smp_call *call = per_cpu_ptr(&stk_smp_calls, cpu);

		call->csd.func = stk_smp_call_arrive;
		call->csd.info = call;
		init_completion(&call->done);
	}
}

/* A call that is still queued points into this module. */
void stk_smp_call_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		while (atomic_read(&per_cpu_ptr(&stk_smp_calls, cpu)->state) !=
		       STK_SMP_CALL_IDLE)
			schedule_timeout_uninterruptible(HZ / 10);
	}
	/* The last call may not have returned yet. */
	synchronize_rcu();
}
