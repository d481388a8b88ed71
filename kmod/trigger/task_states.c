// SPDX-License-Identifier: GPL-2.0
/* Counts threads by state, because the scheduler exports none of its own counts. */

#include <linux/pid_namespace.h>
#include <linux/timekeeping.h>

#include "base/task_state.h"
#include "trigger/task_states.h"

/*
 * A sleep that the previous walk did not see has begun after that did. Where the scheduler gives
 * only a loose bound, this keeps a short sleep from firing the trigger.
 */
static u64 stk_task_states_since(const struct stk_task_states_walk *previous,
				 pid_t id, unsigned long switches)
{
	const struct stk_task_states_sleep *sleep = previous->sleeps;
	const struct stk_task_states_sleep *end =
		sleep + min_t(u32, previous->blocked, STK_TASK_STATES_SLEEPS);

	while (sleep < end && sleep->id < id)
		sleep++;
	if (sleep == end)
		return previous->blocked > STK_TASK_STATES_SLEEPS ?
			       0 :
			       previous->start;
	if (sleep->id == id && sleep->switches == switches)
		return sleep->since;
	return previous->start;
}

static void stk_task_states_count(struct stk_task_states *states,
				  struct task_struct *task, pid_t id)
{
	struct stk_task_states_walk *walk = &states->walk;
	struct stk_blocked time;
	unsigned long switches;
	u64 since;

	if (task_is_running(task)) {
		states->runnable++;
		return;
	}
	if (!stk_task_adds_load(task) || stk_task_on_cpu(task))
		return;
	switches = stk_task_switches(task);
	/* The times change, or tear, only if it wakes; which the tests below see. */
	smp_rmb();
	time = stk_task_blocked(task);
	if (!stk_task_stayed_out(task, switches) || !stk_task_adds_load(task))
		return;

	since = stk_task_states_since(&states->previous, id, switches);
	if (walk->blocked < STK_TASK_STATES_SLEEPS)
		walk->sleeps[walk->blocked] =
			(struct stk_task_states_sleep){ id, switches, since };
	walk->blocked++;
	time.most = clamp(ktime_get_ns() - since, time.least, time.most);
	states->longest.least = max(states->longest.least, time.least);
	states->longest.most = max(states->longest.most, time.most);
}

bool stk_task_states_step(struct stk_task_states *states,
			  struct stk_metrics *metrics)
{
	int left;

	if (!states->next_id) {
		states->next_id = 1;
		states->runnable = 0;
		states->longest = (struct stk_blocked){};
		states->previous = states->walk;
		states->walk.start = ktime_get_ns();
		states->walk.blocked = 0;
	}

	rcu_read_lock();
	for (left = STK_TASK_STATES_PIECE; left && states->next_id; left--) {
		struct pid *pid = find_ge_pid(states->next_id, &init_pid_ns);
		struct task_struct *task = pid_task(pid, PIDTYPE_PID);

		states->next_id = pid ? pid_nr(pid) + 1 : 0;
		if (task)
			stk_task_states_count(states, task, pid_nr(pid));
	}
	rcu_read_unlock();
	if (states->next_id)
		return false;

	metrics->runnable = states->runnable;
	metrics->blocked = states->walk.blocked;
	metrics->blocked_for = states->longest.most;
	states->flags = 0;
	if (states->longest.least < states->longest.most)
		states->flags = STK_FIRING_BLOCKED_AT_MOST;
	return true;
}
