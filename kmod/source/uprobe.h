/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions and returns in user space. All of these may sleep. */
#ifndef STK_SOURCE_UPROBE_H
#define STK_SOURCE_UPROBE_H

#include "capture/capture.h"

/* Sets @request->method, or @request->refusal. */
int stk_uprobe_add(struct list_head *probes, const struct stk_source *source,
		   struct file *file, struct stk_hook *request);
int stk_uprobes_arm(struct list_head *probes, struct netlink_ext_ack *extack);
/* Afterwards no handler is running, and the semaphores are back where they were. */
void stk_uprobes_remove(struct list_head *probes);

#endif /* STK_SOURCE_UPROBE_H */
