/* SPDX-License-Identifier: GPL-2.0 */
/* Reads another process's memory, and waits for neither its lock nor its pages. */
#ifndef STK_USER_PEEK_H
#define STK_USER_PEEK_H

#include <linux/mm_types.h>

/*
 * All of these may sleep.
 *
 * Whether the current task may read @mm, which is held and was that of @task. -EACCES if
 * not; -ESRCH if @task is leaving it, by exit or exec.
 */
int stk_peek_permit(struct task_struct *task, struct mm_struct *mm);

/* Tries for some milliseconds to take the read lock. */
bool stk_peek_lock(struct mm_struct *mm);

/* Within one page. -EBUSY if the lock is held; -EFAULT if the page is not there. */
int stk_peek_page(struct mm_struct *mm, void *to, unsigned long address,
		  size_t size);

/* Returns the bytes read, up to the first page that is not there; or an error. */
ssize_t stk_peek_thread(u32 tid, void *to, u64 address, size_t size);

#endif /* STK_USER_PEEK_H */
