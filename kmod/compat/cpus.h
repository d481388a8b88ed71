/* SPDX-License-Identifier: GPL-2.0 */
/* CPUs that come and go, and calls from one to another. */
#ifndef STK_COMPAT_CPUS_H
#define STK_COMPAT_CPUS_H

#include <linux/cpu.h>
#include <linux/rcupdate.h>
#include <linux/smp.h>

#ifndef HAVE_CPUS_READ_LOCK
#define cpus_read_lock get_online_cpus
#define cpus_read_unlock put_online_cpus
#endif

/* Before Linux 4.9, a notifier stands in for one state. All of these may sleep. */
#ifndef HAVE_CPUHP_MULTI
typedef int (*stk_cpuhp_callback)(unsigned int cpu, struct hlist_node *node);

int stk_cpuhp_setup(stk_cpuhp_callback up, stk_cpuhp_callback down);
void stk_cpuhp_remove(void);
int stk_cpuhp_add_instance(struct hlist_node *node);
void stk_cpuhp_remove_instance(struct hlist_node *node);

#define cpuhp_setup_state_multi(state, name, up, down) stk_cpuhp_setup(up, down)
#define cpuhp_remove_multi_state(state) ((void)(state), stk_cpuhp_remove())
#define cpuhp_state_add_instance_nocalls(state, node) \
	stk_cpuhp_add_instance(node)
#define cpuhp_state_remove_instance_nocalls(state, node) \
	stk_cpuhp_remove_instance(node)
#endif

#ifndef HAVE_CALL_SINGLE_DATA_T
#define call_single_data_t struct call_single_data
#endif

#ifndef HAVE_SMP_CALL_ASYNC
/* With interrupts on. Fails with -EBUSY while this CPU's last call has not arrived. */
int stk_smp_call_async(int cpu, call_single_data_t *csd);

#define smp_call_function_single_async stk_smp_call_async
#endif

/* With one CPU, a handler ends before any task can wait for it. */
#if !defined(HAVE_RCU_IS_WATCHING) && defined(CONFIG_SMP)
#define rcu_is_watching() (!rcu_is_cpu_idle())
#elif !defined(HAVE_RCU_IS_WATCHING)
#define rcu_is_watching() true
#endif

#endif /* STK_COMPAT_CPUS_H */
