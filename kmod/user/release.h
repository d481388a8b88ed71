/* SPDX-License-Identifier: GPL-2.0 */
/* Drops references in a worker that no command waits for. */
#ifndef STK_USER_RELEASE_H
#define STK_USER_RELEASE_H

#include <linux/mm_types.h>
#include <linux/workqueue.h>

int stk_release_init(void);
/* Waits for all that is queued. */
void stk_release_exit(void);

/* Any context. @work may wait for a file system, and frees itself. */
void stk_release_queue(struct work_struct *work);

/* In place of mmput(). May sleep. */
void stk_release_mm(struct mm_struct *mm);

#endif /* STK_USER_RELEASE_H */
