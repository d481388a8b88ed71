// SPDX-License-Identifier: GPL-2.0
/* Reads another process's memory, and waits for neither its lock nor its pages. */

#include <linux/delay.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include "compat/memory.h"
#include "user/mapping.h"
#include "user/peek.h"
#include "user/release.h"

/* Enough to outlast an ordinary mmap() or fork(). */
#define STK_PEEK_TRIES 50
#define STK_PEEK_PAUSE_US 1000

static bool stk_peek_pause(int *tries)
{
	if (++*tries >= STK_PEEK_TRIES)
		return false;
	usleep_range(STK_PEEK_PAUSE_US, 2 * STK_PEEK_PAUSE_US);
	return true;
}

/* The caller can mount anything on /proc, so this checks what it has opened. */
static bool stk_peek_opens(pid_t tid, const struct mm_struct *mm)
{
	char path[sizeof("/proc/-2147483648/mem")];
	struct file *file;
	bool opens;

	snprintf(path, sizeof(path), "/proc/%d/mem", tid);
	file = filp_open(path, O_RDONLY | O_NONBLOCK, 0);
	if (IS_ERR(file))
		return false;
	opens = file_inode(file)->i_sb->s_magic == PROC_SUPER_MAGIC &&
		!strcmp(file->f_path.dentry->d_name.name, "mem") &&
		file->private_data == mm;
	fput(file);
	return opens;
}

/*
 * Neither mm_access() nor ptrace_may_access() is exported. Opening /proc/TID/mem runs
 * them, and so asks every security module.
 */
int stk_peek_permit(struct task_struct *task, struct mm_struct *mm)
{
	struct pid_namespace *ns = task_active_pid_ns(current);
	int tries = 0;

	/* An exec holds that lock while it closes files, which may be on FUSE. */
	while (stk_task_execs(task)) {
		if (!stk_peek_pause(&tries))
			return -ESRCH;
	}
	/* /proc may be that of an outer namespace. */
	for (; ns; ns = ns->parent) {
		if (stk_peek_opens(task_pid_nr_ns(task, ns), mm))
			return 0;
	}
	return READ_ONCE(task->mm) == mm ? -EACCES : -ESRCH;
}

bool stk_peek_lock(struct mm_struct *mm)
{
	int tries = 0;

	while (!mmap_read_trylock(mm)) {
		if (!stk_peek_pause(&tries))
			return false;
	}
	return true;
}

static bool stk_peek_may_hang(struct vm_area_struct *vma, unsigned long address)
{
	return vma->vm_file && stk_file_is_remote(vma->vm_file) &&
	       stk_nofault_reads_file(vma, address);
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
		!stk_peek_may_hang(vma, address) &&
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

/* Returns a reference to the thread's memory, if the current task may read that. */
static struct mm_struct *stk_peek_access(u32 tid)
{
	struct mm_struct *mm = NULL;
	struct task_struct *task;
	int err;

	rcu_read_lock();
	task = tid <= PID_MAX_LIMIT ? pid_task(find_vpid(tid), PIDTYPE_PID) :
				      NULL;
	if (task)
		mm = get_task_mm(task);
	if (mm)
		get_task_struct(task);
	rcu_read_unlock();
	if (!mm)
		return ERR_PTR(-ESRCH);

	err = stk_peek_permit(task, mm);
	put_task_struct(task);
	if (!err)
		return mm;
	stk_release_mm(mm);
	return ERR_PTR(err);
}

ssize_t stk_peek_thread(u32 tid, void *to, u64 address, size_t size)
{
	struct mm_struct *mm = stk_peek_access(tid);
	size_t done = 0;
	int err = 0;

	if (IS_ERR(mm))
		return PTR_ERR(mm);
	while (!err && done < size && address <= ULONG_MAX - size) {
		size_t piece =
			min_t(size_t, size - done,
			      PAGE_SIZE - offset_in_page(address + done));

		err = stk_peek_page(mm, to + done, address + done, piece);
		done += err ? 0 : piece;
	}
	stk_release_mm(mm);
	return err == -EBUSY ? err : done;
}
