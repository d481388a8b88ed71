// SPDX-License-Identifier: GPL-2.0
/* Tells a source of each CPU that is online, or that comes or goes. */

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>

#include "source/hotplug.h"

static enum cpuhp_state stk_hotplug_state;

/* Neither can fail: a tracer must not keep a CPU from coming or going. */
static int stk_hotplug_up(unsigned int cpu, struct hlist_node *node)
{
	struct stk_hotplug *hotplug = hlist_entry(node, struct stk_hotplug,
						  node);

	hotplug->up(hotplug, cpu);
	return 0;
}

static int stk_hotplug_down(unsigned int cpu, struct hlist_node *node)
{
	struct stk_hotplug *hotplug = hlist_entry(node, struct stk_hotplug,
						  node);

	if (hotplug->down)
		hotplug->down(hotplug, cpu);
	return 0;
}

int __init stk_hotplug_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "stk:online",
					    stk_hotplug_up, stk_hotplug_down);

	if (state < 0)
		return state;
	stk_hotplug_state = state;
	return 0;
}

void stk_hotplug_exit(void)
{
	cpuhp_remove_multi_state(stk_hotplug_state);
}

/*
 * Left to itself, the kernel would make the calls in each CPU's hotplug thread, which a
 * real-time task there can starve for ever.
 */
int stk_hotplug_add(struct stk_hotplug *hotplug)
{
	int cpu, err;

	err = cpuhp_state_add_instance_nocalls(stk_hotplug_state,
					       &hotplug->node);
	if (err)
		return err;
	hotplug->added = true;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		hotplug->up(hotplug, cpu);
	cpus_read_unlock();
	return 0;
}

void stk_hotplug_remove(struct stk_hotplug *hotplug)
{
	if (hotplug->added)
		cpuhp_state_remove_instance_nocalls(stk_hotplug_state,
						    &hotplug->node);
	hotplug->added = false;
}
