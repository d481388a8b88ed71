// SPDX-License-Identifier: GPL-2.0
/*
 * Follows forks. A kernel that has no hook on them walks up each task's parents instead. That
 * would lose orphans, unless the ancestor adopts them, and is not safe at the end of an exit.
 */

#include <linux/sched/signal.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "core/attr.h"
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

bool stk_offspring_descends(const struct stk_offspring *offspring,
			    struct task_struct *task)
{
	struct task_struct *child = NULL;
	bool descends;

	rcu_read_lock();
	/* Until a task is released, its parents last at least as long as this section. */
	while (task->pid && pid_alive(task) &&
	       task_tgid(task) != offspring->ancestor) {
		child = task->group_leader;
		task = rcu_dereference(task->real_parent);
	}
	descends = child && task_tgid(task) == offspring->ancestor &&
		   child->exit_signal &&
		   stk_task_start_time(child) >= offspring->since;
	rcu_read_unlock();
	return descends;
}

static int stk_offspring_follow(struct stk_offspring *offspring,
				struct netlink_ext_ack *extack)
{
	if (STK_HAS_FORK_HOOK)
		return stk_fork_attach(&offspring->fork, stk_offspring_fork,
				       offspring);
	if (!current->signal->is_child_subreaper)
		return stk_refuse(
			extack, -EOPNOTSUPP,
			"on this kernel, only a child subreaper can follow a program");
	offspring->since = ktime_get_ns();
	return 0;
}

int stk_offspring_create(struct stk_offspring **result,
			 struct netlink_ext_ack *extack)
{
	struct stk_offspring *offspring = vzalloc(sizeof(*offspring));
	int err;

	if (!offspring)
		return -ENOMEM;
	offspring->ancestor = get_pid(task_tgid(current));

	err = stk_offspring_follow(offspring, extack);
	if (err) {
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
