// SPDX-License-Identifier: GPL-2.0
/*
 * To remove a uprobe, or a kprobe on an ftrace site, the kernel allocates, and it leaves
 * the probe in for good if it can't. Small allocations do fail for a victim of the OOM
 * killer, which closes its captures as it dies, and no task with a fatal signal can write
 * to user memory. A worker has neither trouble.
 */

#include <linux/completion.h>
#include <linux/workqueue.h>

#include "core/delegate.h"

struct stk_delegated {
	struct work_struct work;
	struct completion done;
	void (*step)(void *data);
	void *data;
};

static void stk_delegate_work(struct work_struct *work)
{
	struct stk_delegated *job = container_of(work, struct stk_delegated,
						 work);

	job->step(job->data);
	complete(&job->done);
}

void stk_delegate(void (*step)(void *data), void *data)
{
	struct stk_delegated job = {
		.done = COMPLETION_INITIALIZER_ONSTACK(job.done),
		.step = step,
		.data = data,
	};

	INIT_WORK_ONSTACK(&job.work, stk_delegate_work);
	queue_work(system_dfl_wq, &job.work);
	/* Thousands of probes can take long, and this must not look like a hung task. */
	while (!wait_for_completion_timeout(&job.done, HZ))
		;
	flush_work(&job.work);
	destroy_work_on_stack(&job.work);
}
