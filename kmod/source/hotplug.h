/* SPDX-License-Identifier: GPL-2.0 */
/* Tells a source of each CPU that is online, or that comes or goes. All may sleep. */
#ifndef STK_SOURCE_HOTPLUG_H
#define STK_SOURCE_HOTPLUG_H

#include <linux/list.h>

/* The callbacks run on any CPU, under the hotplug lock. @up can come twice. @down may be NULL. */
struct stk_hotplug {
	struct hlist_node node;
	void (*up)(struct stk_hotplug *hotplug, unsigned int cpu);
	void (*down)(struct stk_hotplug *hotplug, unsigned int cpu);
	bool added;
};

int stk_hotplug_init(void);
void stk_hotplug_exit(void);

/* Calls @up for the CPUs that are online. */
int stk_hotplug_add(struct stk_hotplug *hotplug);
/* Makes no calls. Does nothing unless it was added. */
void stk_hotplug_remove(struct stk_hotplug *hotplug);

#endif /* STK_SOURCE_HOTPLUG_H */
