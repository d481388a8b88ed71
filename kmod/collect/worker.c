// SPDX-License-Identifier: GPL-2.0
/*
 * What a workqueue worker is working on.
 *
 * The structures are private to the kernel and change, so their layout is
 * learnt from a work item of our own, whose every field is known. If anything
 * is not where it should be, workers are not described.
 */

#include <linux/kthread.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "collect/worker.h"

#define STK_WORKER_QUEUE "stk_layout"
#define STK_WORKER_MAX_OFFSET 128
#define STK_WORKER_MAX_NAME_OFFSET 2048

/* The fields of struct worker that are set while it runs an item. */
struct stk_worker_item {
	struct work_struct *work;
	work_func_t function;
	void *pool_workqueue;
};

/* The start of struct pool_workqueue. */
struct stk_worker_link {
	void *pool;
	struct workqueue_struct *queue;
};

struct stk_worker_lesson {
	struct work_struct work;
	struct workqueue_struct *queue;
};

static struct {
	bool known;
	unsigned int item; /* in struct worker */
	unsigned int name; /* in struct workqueue_struct */
} stk_worker_layout;

/* The worker goes on meanwhile, so any pointer may be stale. */
#define stk_worker_read(to, from) \
	(!copy_from_kernel_nofault(to, from, sizeof(*(to))))

static void stk_worker_learn(struct work_struct *work)
{
	const void *queue =
		container_of(work, struct stk_worker_lesson, work)->queue;
	const void *worker = stk_kthread_data(current);
	char name[sizeof(STK_WORKER_QUEUE)];
	struct stk_worker_item item;
	struct stk_worker_link link;
	unsigned int at;

	for (at = 0;; at += sizeof(long)) {
		if (at > STK_WORKER_MAX_OFFSET ||
		    !stk_worker_read(&item, worker + at))
			return;
		if (item.work == work && item.function == stk_worker_learn)
			break;
	}
	stk_worker_layout.item = at;

	if (!stk_worker_read(&link, item.pool_workqueue) || link.queue != queue)
		return;

	for (at = 0;; at++) {
		if (at > STK_WORKER_MAX_NAME_OFFSET ||
		    !stk_worker_read(&name, queue + at))
			return;
		if (!memcmp(name, STK_WORKER_QUEUE, sizeof(name)))
			break;
	}
	stk_worker_layout.name = at;
	stk_worker_layout.known = true;
}

void __init stk_worker_init(void)
{
	struct stk_worker_lesson lesson;

	stk_kthread_data_init();
	/* With a rescuer, this also ends on a machine that can start no thread. */
	lesson.queue = alloc_workqueue(STK_WORKER_QUEUE,
				       WQ_UNBOUND | WQ_MEM_RECLAIM, 1);
	if (!lesson.queue)
		return;
	INIT_WORK_ONSTACK(&lesson.work, stk_worker_learn);
	queue_work(lesson.queue, &lesson.work);
	destroy_workqueue(lesson.queue);
	destroy_work_on_stack(&lesson.work);
}

bool stk_worker_known(void)
{
	return stk_worker_layout.known;
}

bool stk_worker_describe(struct stk_work *work, struct task_struct *task)
{
	struct stk_worker_item item;
	struct stk_worker_link link;
	size_t len = 0;

	if (!stk_worker_layout.known ||
	    !(READ_ONCE(task->flags) & PF_WQ_WORKER) ||
	    !stk_worker_read(&item,
			     stk_kthread_data(task) + stk_worker_layout.item) ||
	    !item.function)
		return false;

	work->header = (struct stk_header){ STK_PART_WORK, 0, sizeof(*work) };
	work->function = (unsigned long)item.function;
	if (stk_worker_read(&link, item.pool_workqueue) &&
	    stk_worker_read(&work->workqueue,
			    (void *)link.queue + stk_worker_layout.name))
		len = strnlen(work->workqueue, sizeof(work->workqueue) - 1);
	memset(work->workqueue + len, 0, sizeof(work->workqueue) - len);
	return true;
}
