// SPDX-License-Identifier: GPL-2.0
/* Reads another process's memory, and waits for neither its lock nor its pages. */

#include <linux/delay.h>
#include <linux/pid.h>
#include <linux/sched/task.h>

#include "compat/memory.h"
#include "user/peek.h"

/* Enough to outlast an ordinary mmap() or fork(). */
#define STK_PEEK_TRIES 50
#define STK_PEEK_PAUSE_US 1000

bool stk_peek_lock(struct mm_struct *mm)
{
	int tries = STK_PEEK_TRIES;

	while (!mmap_read_trylock(mm)) {
		if (!--tries)
			return false;
		usleep_range(STK_PEEK_PAUSE_US, 2 * STK_PEEK_PAUSE_US);
	}
	return true;
}

int stk_peek_page(struct mm_struct *mm, void *to, unsigned long address,
		  size_t size)
{
	struct vm_area_struct *vma;
	struct page *page;
	void *mapped;
	bool found;

	if (!stk_peek_lock(mm))
		return -EBUSY;
	/*
	 * Looking below a stack would make it grow. The kernel's own mappings, such
	 * as the vDSO, have their pages at hand. FOLL_FORCE passes NUMA's hints.
	 */
	vma = find_vma(mm, address);
	found = vma && vma->vm_start <= address && vma->vm_flags & VM_READ &&
		stk_get_user_page(mm, address,
				  !vma->vm_file && vma->vm_ops ?
					  0 :
					  FOLL_NOFAULT | FOLL_FORCE,
				  &page);
	mmap_read_unlock(mm);
	if (!found)
		return -EFAULT;

	mapped = kmap_local_page(page);
	memcpy(to, mapped + offset_in_page(address), size);
	kunmap_local(mapped);
	put_page(page);
	return 0;
}

ssize_t stk_peek_thread(u32 tid, void *to, u64 address, size_t size)
{
	struct mm_struct *mm = NULL;
	struct task_struct *task;
	size_t done = 0;
	int err = 0;

	rcu_read_lock();
	task = tid <= PID_MAX_LIMIT ? pid_task(find_vpid(tid), PIDTYPE_PID) :
				      NULL;
	if (task)
		mm = get_task_mm(task);
	rcu_read_unlock();
	if (!mm)
		return -ESRCH;

	while (!err && done < size && address <= ULONG_MAX - size) {
		size_t piece =
			min_t(size_t, size - done,
			      PAGE_SIZE - offset_in_page(address + done));

		err = stk_peek_page(mm, to + done, address + done, piece);
		done += err ? 0 : piece;
	}
	mmput(mm);
	return err == -EBUSY ? err : done;
}
