// SPDX-License-Identifier: GPL-2.0
/*
 * Drops references in a worker that no command waits for.
 *
 * The last reference to an address space writes back its FUSE mappings, and the last
 * to a path can delete a file or unmount it. Either lasts as long as the file system likes.
 */

#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "user/release.h"

struct stk_last_mm {
	struct work_struct work;
	struct mm_struct *mm;
};

static struct workqueue_struct *stk_release_wq;

void stk_release_queue(struct work_struct *work)
{
	queue_work(stk_release_wq, work);
}

static void stk_release_last_mm(struct work_struct *work)
{
	struct stk_last_mm *last = container_of(work, struct stk_last_mm, work);

	mmput(last->mm);
	kfree(last);
}

/* Most kernels don't export mmput_async(). */
void stk_release_mm(struct mm_struct *mm)
{
	struct stk_last_mm *last;

	if (atomic_add_unless(&mm->mm_users, -1, 1))
		return;
	last = kmalloc(sizeof(*last), GFP_KERNEL | __GFP_NOFAIL);
	last->mm = mm;
	INIT_WORK(&last->work, stk_release_last_mm);
	stk_release_queue(&last->work);
}

int __init stk_release_init(void)
{
	stk_release_wq = alloc_workqueue("stk_release", WQ_UNBOUND, 0);
	return stk_release_wq ? 0 : -ENOMEM;
}

void stk_release_exit(void)
{
	destroy_workqueue(stk_release_wq);
}
