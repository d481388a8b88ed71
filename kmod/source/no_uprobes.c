// SPDX-License-Identifier: GPL-2.0
/* In place of source/uprobe.c: every hook in a file is refused. */

#include "source/uprobe.h"

int stk_uprobe_add(struct list_head *probes, const struct stk_source *source,
		   struct file *file, struct stk_hook *request)
{
	request->refusal = STK_REFUSAL_UNSUPPORTED;
	return 0;
}

int stk_uprobes_arm(struct list_head *probes, struct netlink_ext_ack *extack)
{
	return 0;
}

void stk_uprobes_remove(struct list_head *probes)
{
}
