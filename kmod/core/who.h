/* SPDX-License-Identifier: GPL-2.0 */
/* The part of an event that names a task. */
#ifndef STK_CORE_WHO_H
#define STK_CORE_WHO_H

#include <linux/sched.h>
#include <stk/netlink.h>
#include <stk/record.h>

#define STK_COLLECT_WHO (STK_COLLECT_COMM | STK_COLLECT_TGID | STK_COLLECT_TID)

/* Any context. Returns the end of what it wrote. */
void *stk_collect_who(struct stk_who *who, struct task_struct *task, u32 what,
		      struct pid_namespace *ns);

#endif /* STK_CORE_WHO_H */
