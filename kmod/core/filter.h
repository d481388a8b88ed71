/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks and CPUs are wanted. */
#ifndef STK_CORE_FILTER_H
#define STK_CORE_FILTER_H

#include <linux/cpumask.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <net/netlink.h>

struct stk_comm;
struct stk_offspring;

struct stk_id_list {
	unsigned int count;
	struct pid **pids;
};

/* All zero passes everything. */
struct stk_filter {
	struct pid *not_self;
	bool any; /* something below is set */
	struct stk_id_list tgids;
	struct stk_id_list tids;
	struct stk_offspring *offspring;
	unsigned int comm_count;
	struct stk_comm *comms;
	struct cpumask *cpus;
	struct cgroup *cgroup;
};

/*
 * Both may sleep. @attr may be NULL. Ids and files are those of the calling
 * process. A filter whose init failed is still to be destroyed.
 */
int stk_filter_init(struct stk_filter *filter, const struct nlattr *attr,
		    bool for_capture, struct netlink_ext_ack *extack);
void stk_filter_destroy(struct stk_filter *filter);

static inline bool stk_filter_has_cpu(const struct stk_filter *filter,
				      unsigned int cpu)
{
	return !filter->cpus || cpumask_test_cpu(cpu, filter->cpus);
}

/* The tests whose answer holds for a task's whole life. Any context. */
bool stk_filter_ids(const struct stk_filter *filter, struct task_struct *task);

/* The same, leaving out the test of the thread. */
bool stk_filter_process(const struct stk_filter *filter,
			struct task_struct *task);
/* False if no task that the lists of ids name can have @mm. Any context. */
bool stk_filter_may_pass_mm(const struct stk_filter *filter,
			    const struct mm_struct *mm);

/* All tests but @not_self, as if the task's name were @comm, of STK_COMM_LEN bytes. Any context. */
bool stk_filter_pass_named(const struct stk_filter *filter,
			   struct task_struct *task, const char *comm,
			   unsigned int cpu);

/* Any context. @in_irq: the event only interrupted @task. */
static __always_inline bool stk_filter_pass(const struct stk_filter *filter,
					    struct task_struct *task,
					    unsigned int cpu, bool in_irq)
{
	if (filter->not_self && !in_irq && task_tgid(task) == filter->not_self)
		return false;
	return !filter->any ||
	       stk_filter_pass_named(filter, task, task->comm, cpu);
}

#endif /* STK_CORE_FILTER_H */
