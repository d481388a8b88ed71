/* SPDX-License-Identifier: GPL-2.0 */
/* The processes that one process has forked, and that those have. */
#ifndef STK_CORE_OFFSPRING_H
#define STK_CORE_OFFSPRING_H

#include <linux/bitops.h>
#include <linux/sched.h>
#include <linux/threads.h>
#include <net/netlink.h>

#include "compat/fork.h"

struct stk_offspring {
	struct pid *ancestor;
	struct stk_fork_hook fork;
	u64 since; /* without that hook: older children don't count */
	DECLARE_BITMAP(tgids, PID_MAX_LIMIT);
};

/* Both may sleep. The ancestor is the calling process. */
int stk_offspring_create(struct stk_offspring **result,
			 struct netlink_ext_ack *extack);
void stk_offspring_destroy(struct stk_offspring *offspring);

bool stk_offspring_descends(const struct stk_offspring *offspring,
			    struct task_struct *task);

/* Any context. @task is current, or under RCU or a reference. */
static inline bool stk_offspring_has(const struct stk_offspring *offspring,
				     struct task_struct *task)
{
	if (!STK_HAS_FORK_HOOK)
		return stk_offspring_descends(offspring, task);
	return test_bit(task->tgid, offspring->tgids);
}

#endif /* STK_CORE_OFFSPRING_H */
