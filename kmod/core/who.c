// SPDX-License-Identifier: GPL-2.0
/* The part of an event that names a task. */

#include <linux/pid_namespace.h>

#include "core/comm.h"
#include "core/who.h"

/* Old kernels go through the group's leader, which may be gone once @task is released. */
static noinline pid_t stk_who_tgid(struct task_struct *task,
				   struct pid_namespace *ns)
{
	pid_t tgid = 0;

	rcu_read_lock();
	if (task == current || pid_alive(task))
		tgid = task_tgid_nr_ns(task, ns);
	rcu_read_unlock();
	return tgid;
}

void *stk_collect_who(struct stk_who *who, struct task_struct *task, u32 what,
		      struct pid_namespace *ns)
{
	/* The plain fields also outlast the task's struct pid. */
	bool global = ns == &init_pid_ns;

	who->header = (struct stk_header){ STK_PART_WHO, 0, sizeof(*who) };
	who->tgid = 0;
	who->tid = 0;
	if (what & STK_COLLECT_TGID)
		who->tgid = global ? task->tgid : stk_who_tgid(task, ns);
	if (what & STK_COLLECT_TID)
		who->tid = global ? task->pid : task_pid_nr_ns(task, ns);
	stk_comm_write(who->comm, what & STK_COLLECT_COMM ?
					  stk_comm_read(task->comm) :
					  (struct stk_comm){});
	return who + 1;
}
