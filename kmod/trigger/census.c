// SPDX-License-Identifier: GPL-2.0
/* Counts threads by state, because the scheduler exports none of its own counts. */

#include <linux/pid_namespace.h>

#include "collect/task.h"
#include "task_state.h"
#include "trigger/census.h"

static void stk_census_count(struct stk_census *census,
			     struct task_struct *task)
{
	unsigned long switches;
	u64 time;

	if (task_is_running(task)) {
		census->runnable++;
		return;
	}
	if (!stk_task_adds_load(task) || stk_task_on_cpu(task))
		return;
	switches = stk_task_switches(task);
	/* The times change, or tear, only if it wakes; which the tests below see. */
	smp_rmb();
	time = stk_task_blocked_time(task);
	if (!stk_task_stayed_out(task, switches) || !stk_task_adds_load(task))
		return;
	census->blocked++;
	census->blocked_for = max(census->blocked_for, time);
}

bool stk_census_step(struct stk_census *census, struct stk_metrics *metrics)
{
	int left;

	if (!census->next_id)
		*census = (struct stk_census){ .next_id = 1 };

	rcu_read_lock();
	for (left = STK_CENSUS_PIECE; left && census->next_id; left--) {
		struct pid *pid = find_ge_pid(census->next_id, &init_pid_ns);
		struct task_struct *task = pid_task(pid, PIDTYPE_PID);

		census->next_id = pid ? pid_nr(pid) + 1 : 0;
		if (task)
			stk_census_count(census, task);
	}
	rcu_read_unlock();
	if (census->next_id)
		return false;

	metrics->runnable = census->runnable;
	metrics->blocked = census->blocked;
	metrics->blocked_for = census->blocked_for;
	return true;
}
