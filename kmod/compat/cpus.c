// SPDX-License-Identifier: GPL-2.0
/* CPUs that come and go, and calls from one to another. */

#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/percpu.h>

#ifndef HAVE_CPUHP_MULTI
static DEFINE_MUTEX(stk_cpuhp_lock);
static HLIST_HEAD(stk_cpuhp_instances);
static stk_cpuhp_callback stk_cpuhp_up, stk_cpuhp_down;

static int stk_cpuhp_notify(struct notifier_block *block, unsigned long action,
			    void *cpu)
{
	stk_cpuhp_callback callback;
	struct hlist_node *node;

	action &= ~CPU_TASKS_FROZEN;
	if (action == CPU_ONLINE || action == CPU_DOWN_FAILED)
		callback = stk_cpuhp_up;
	else if (action == CPU_DOWN_PREPARE)
		callback = stk_cpuhp_down;
	else
		return NOTIFY_DONE;

	mutex_lock(&stk_cpuhp_lock);
	for (node = stk_cpuhp_instances.first; node; node = node->next)
		callback((unsigned long)cpu, node);
	mutex_unlock(&stk_cpuhp_lock);
	return NOTIFY_OK;
}

static struct notifier_block stk_cpuhp_notifier = {
	.notifier_call = stk_cpuhp_notify,
};

int stk_cpuhp_setup(stk_cpuhp_callback up, stk_cpuhp_callback down)
{
	stk_cpuhp_up = up;
	stk_cpuhp_down = down;
	return register_cpu_notifier(&stk_cpuhp_notifier);
}

void stk_cpuhp_remove(void)
{
	unregister_cpu_notifier(&stk_cpuhp_notifier);
}

int stk_cpuhp_add_instance(struct hlist_node *node)
{
	mutex_lock(&stk_cpuhp_lock);
	hlist_add_head(node, &stk_cpuhp_instances);
	mutex_unlock(&stk_cpuhp_lock);
	return 0;
}

void stk_cpuhp_remove_instance(struct hlist_node *node)
{
	mutex_lock(&stk_cpuhp_lock);
	hlist_del(node);
	mutex_unlock(&stk_cpuhp_lock);
}
#endif

#ifndef HAVE_SMP_CALL_ASYNC
/*
 * The kernel has one request for each CPU that calls without waiting. A second call would spin
 * until the first has arrived, which is never if that went to a CPU that is stuck.
 */
static DEFINE_PER_CPU(call_single_data_t *, stk_smp_pending);

static void stk_smp_call_relay(void *pending)
{
	call_single_data_t *csd = xchg((call_single_data_t **)pending, NULL);

	csd->func(csd->info);
}

int stk_smp_call_async(int cpu, call_single_data_t *csd)
{
	int own = get_cpu(), err = -EBUSY;
	call_single_data_t **pending = per_cpu_ptr(&stk_smp_pending, own);

	if (cpu == own) {
		err = smp_call_function_single(cpu, csd->func, csd->info, true);
	} else if (!cmpxchg(pending, NULL, csd)) {
		err = smp_call_function_single(cpu, stk_smp_call_relay, pending,
					       false);
		if (err)
			WRITE_ONCE(*pending, NULL);
	}
	put_cpu();
	return err;
}
#endif
