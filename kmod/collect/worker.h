/* SPDX-License-Identifier: GPL-2.0 */
/* What a workqueue worker is working on. */
#ifndef STK_COLLECT_WORKER_H
#define STK_COLLECT_WORKER_H

#include <linux/sched.h>
#include <stk/record.h>

/* Learns where this kernel keeps it. May sleep. */
void stk_worker_init(void);
bool stk_worker_known(void);

/* Any context. False unless @task is a worker that is running an item. */
bool stk_worker_describe(struct stk_work *work, struct task_struct *task);

#endif /* STK_COLLECT_WORKER_H */
