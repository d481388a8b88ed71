// SPDX-License-Identifier: GPL-2.0
/*
 * Follows forks. Walking up a task's parents instead would lose orphans, and is
 * not safe at the end of a task's exit.
 */

#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "core/offspring.h"

/* Runs before the child does, so a bit left by a dead process is never seen. */
static void stk_offspring_fork(void *data, struct task_struct *parent,
			       struct task_struct *child)
{
	struct stk_offspring *offspring = data;

	if (child->tgid == parent->tgid)
		return;
	/* A child without an exit signal is the ancestor's own tool, and no program. */
	if ((task_tgid(parent) == offspring->ancestor && child->exit_signal) ||
	    stk_offspring_has(offspring, parent))
		set_bit(child->tgid, offspring->tgids);
	else
		clear_bit(child->tgid, offspring->tgids);
}

int stk_offspring_create(struct stk_offspring **result,
			 struct netlink_ext_ack *extack)
{
	struct stk_offspring *offspring = vzalloc(sizeof(*offspring));
	int err;

	if (!offspring)
		return -ENOMEM;
	offspring->ancestor = get_pid(task_tgid(current));

	err = stk_fork_attach(&offspring->fork, stk_offspring_fork, offspring);
	if (err) {
		if (err == -EOPNOTSUPP)
			NL_SET_ERR_MSG(
				extack,
				"following a program needs CONFIG_TRACEPOINTS");
		stk_offspring_destroy(offspring);
		return err;
	}
	*result = offspring;
	return 0;
}

void stk_offspring_destroy(struct stk_offspring *offspring)
{
	if (!offspring)
		return;
	stk_fork_detach(&offspring->fork);
	put_pid(offspring->ancestor);
	vfree(offspring);
}
