// SPDX-License-Identifier: GPL-2.0
/* Which tasks and CPUs are wanted. */

#include <linux/cgroup.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <stk/netlink.h>

#include "core/attr.h"
#include "core/comm.h"
#include "core/filter.h"
#include "core/offspring.h"

static const struct nla_policy stk_filter_policy[STK_FILTER_A_MAX + 1] = {
	[STK_FILTER_A_PIDS] = { .type = NLA_BINARY },
	[STK_FILTER_A_TIDS] = { .type = NLA_BINARY },
	[STK_FILTER_A_COMMS] = { .type = NLA_BINARY },
	[STK_FILTER_A_CPUS] = { .type = NLA_BINARY },
	[STK_FILTER_A_CGROUP_FD] = { .type = NLA_U32 },
	[STK_FILTER_A_OFFSPRING] = { .type = NLA_FLAG },
	[STK_FILTER_A_NOT_SELF] = { .type = NLA_FLAG },
};

/* The id of a thread also names its process, as it does in /proc. */
static struct pid *stk_filter_find_pid(u32 id, bool process)
{
	struct task_struct *task = NULL;
	struct pid *pid = NULL;

	rcu_read_lock();
	if (id <= PID_MAX_LIMIT)
		task = pid_task(find_vpid(id), PIDTYPE_PID);
	if (task)
		pid = get_pid(process ? task_tgid(task) : task_pid(task));
	rcu_read_unlock();
	return pid;
}

static int stk_filter_init_ids(struct stk_id_list *list,
			       const struct nlattr *attr, bool process,
			       struct netlink_ext_ack *extack)
{
	int count = stk_attr_count(attr, sizeof(u32), STK_MAX_IDS, extack);
	const u32 *ids = nla_data(attr);

	if (count < 0)
		return count;
	list->pids = kcalloc(count, sizeof(*list->pids), GFP_KERNEL);
	if (!list->pids)
		return -ENOMEM;

	while (list->count < count) {
		struct pid *pid = stk_filter_find_pid(*ids++, process);

		if (!pid)
			return stk_refuse_attr(
				extack, -ESRCH, attr,
				"no such process or thread in this pid namespace");
		list->pids[list->count++] = pid;
	}
	return 0;
}

static int stk_filter_init_comms(struct stk_filter *filter,
				 const struct nlattr *attr,
				 struct netlink_ext_ack *extack)
{
	int count = stk_attr_count(attr, STK_COMM_LEN, STK_MAX_IDS, extack);
	const char *names = nla_data(attr);
	int i;

	if (count < 0)
		return count;
	filter->comms = kcalloc(count, sizeof(*filter->comms), GFP_KERNEL);
	if (!filter->comms)
		return -ENOMEM;
	for (i = 0; i < count; i++)
		filter->comms[i] = stk_comm_read(names + i * STK_COMM_LEN);
	filter->comm_count = count;
	return 0;
}

static int stk_filter_init_cpus(struct stk_filter *filter,
				const struct nlattr *attr,
				struct netlink_ext_ack *extack)
{
	int count = stk_attr_count(attr, sizeof(u32), U16_MAX, extack);
	const u32 *words = nla_data(attr);
	unsigned int cpu;

	if (count < 0)
		return count;
	filter->cpus = kzalloc(sizeof(*filter->cpus), GFP_KERNEL);
	if (!filter->cpus)
		return -ENOMEM;

	for (cpu = 0; cpu < count * 32; cpu++) {
		if (!(words[cpu / 32] & 1U << cpu % 32))
			continue;
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
			return stk_refuse_attr(extack, -ENODEV, attr,
					       "this machine has no such CPU");
		cpumask_set_cpu(cpu, filter->cpus);
	}
	return 0;
}

static int stk_filter_init_cgroup(struct stk_filter *filter,
				  const struct nlattr *attr,
				  struct netlink_ext_ack *extack)
{
	struct cgroup *cgroup;

	if (!STK_HAS_CGROUP2)
		return stk_refuse(extack, -EOPNOTSUPP,
				  "a cgroup filter needs " STK_CGROUP2_NEEDS);
	cgroup = cgroup_get_from_fd(nla_get_u32(attr));
	if (IS_ERR(cgroup))
		return stk_refuse_attr(extack, PTR_ERR(cgroup), attr,
				       "not a directory of a cgroup2 mount");
	filter->cgroup = cgroup;
	return 0;
}

int stk_filter_init(struct stk_filter *filter, const struct nlattr *attr,
		    bool for_capture, struct netlink_ext_ack *extack)
{
	struct nlattr *tb[STK_FILTER_A_MAX + 1];
	int type, err;

	if (!attr || !nla_len(attr))
		return 0;
	err = nla_parse_nested(tb, STK_FILTER_A_MAX, attr, stk_filter_policy,
			       extack);
	if (err)
		return err;
	if (!for_capture &&
	    (tb[STK_FILTER_A_OFFSPRING] || tb[STK_FILTER_A_NOT_SELF]))
		return stk_refuse(extack, -EINVAL,
				  "this filter is for captures only");
	for (type = 1; type <= STK_FILTER_A_MAX; type++)
		filter->any |= tb[type] && type != STK_FILTER_A_NOT_SELF;

	if (tb[STK_FILTER_A_NOT_SELF])
		filter->not_self = get_pid(task_tgid(current));
	if (tb[STK_FILTER_A_PIDS])
		err = stk_filter_init_ids(&filter->tgids, tb[STK_FILTER_A_PIDS],
					  true, extack);
	if (!err && tb[STK_FILTER_A_TIDS])
		err = stk_filter_init_ids(&filter->tids, tb[STK_FILTER_A_TIDS],
					  false, extack);
	if (!err && tb[STK_FILTER_A_COMMS])
		err = stk_filter_init_comms(filter, tb[STK_FILTER_A_COMMS],
					    extack);
	if (!err && tb[STK_FILTER_A_CPUS])
		err = stk_filter_init_cpus(filter, tb[STK_FILTER_A_CPUS],
					   extack);
	if (!err && tb[STK_FILTER_A_CGROUP_FD])
		err = stk_filter_init_cgroup(filter, tb[STK_FILTER_A_CGROUP_FD],
					     extack);
	if (!err && tb[STK_FILTER_A_OFFSPRING])
		err = stk_offspring_create(&filter->offspring, extack);
	return err;
}

static void stk_filter_destroy_ids(struct stk_id_list *list)
{
	while (list->count)
		put_pid(list->pids[--list->count]);
	kfree(list->pids);
}

void stk_filter_destroy(struct stk_filter *filter)
{
	stk_offspring_destroy(filter->offspring);
	if (filter->cgroup)
		cgroup_put(filter->cgroup);
	kfree(filter->cpus);
	kfree(filter->comms);
	stk_filter_destroy_ids(&filter->tids);
	stk_filter_destroy_ids(&filter->tgids);
	put_pid(filter->not_self);
}

/*
 * A number alone may have been reused. The struct pid alone misses the end of a
 * task's exit, when it has already been detached.
 */
static bool stk_filter_has_id(const struct stk_id_list *list, pid_t nr,
			      const struct pid *pid)
{
	unsigned int i;

	for (i = 0; i < list->count; i++) {
		if (pid ? list->pids[i] == pid : pid_nr(list->pids[i]) == nr)
			return true;
	}
	return !list->count;
}

static bool stk_filter_has_comm(const struct stk_filter *filter,
				const char *name)
{
	struct stk_comm comm = stk_comm_read(name);
	unsigned int i;

	for (i = 0; i < filter->comm_count; i++) {
		if (filter->comms[i].low == comm.low &&
		    filter->comms[i].high == comm.high)
			return true;
	}
	return false;
}

static bool stk_filter_has_cgroup(const struct stk_filter *filter,
				  struct task_struct *task)
{
	bool under;

	rcu_read_lock();
	under = task_under_cgroup_hierarchy(task, filter->cgroup);
	rcu_read_unlock();
	return under;
}

bool stk_filter_process(const struct stk_filter *filter,
			struct task_struct *task)
{
	return stk_filter_has_id(&filter->tgids, task->tgid, task_tgid(task)) &&
	       (!filter->offspring ||
		stk_offspring_has(filter->offspring, task));
}

bool stk_filter_ids(const struct stk_filter *filter, struct task_struct *task)
{
	return stk_filter_process(filter, task) &&
	       stk_filter_has_id(&filter->tids, task->pid, task_pid(task));
}

static bool stk_filter_has_mm(const struct stk_id_list *list,
			      const struct mm_struct *mm)
{
	bool found = !list->count;
	unsigned int i;

	rcu_read_lock();
	for (i = 0; i < list->count && !found; i++) {
		struct task_struct *task = pid_task(list->pids[i], PIDTYPE_PID);
		const struct mm_struct *own = task ? READ_ONCE(task->mm) : NULL;

		/* A leader that has exited no longer tells which is its process's. */
		found = task && (!own || own == mm);
	}
	rcu_read_unlock();
	return found;
}

bool stk_filter_may_pass_mm(const struct stk_filter *filter,
			    const struct mm_struct *mm)
{
	return stk_filter_has_mm(&filter->tgids, mm) &&
	       stk_filter_has_mm(&filter->tids, mm);
}

bool stk_filter_pass_named(const struct stk_filter *filter,
			   struct task_struct *task, const char *comm,
			   unsigned int cpu)
{
	if (!stk_filter_has_cpu(filter, cpu))
		return false;
	if (filter->comm_count && !stk_filter_has_comm(filter, comm))
		return false;
	if (filter->cgroup && !stk_filter_has_cgroup(filter, task))
		return false;
	return stk_filter_ids(filter, task);
}
