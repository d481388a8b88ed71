// SPDX-License-Identifier: GPL-2.0
/* In place of source/kprobe.c: every hook that needs a kprobe is refused. */

#include "source/kprobe.h"

int stk_kprobe_add(struct list_head *probes, const struct stk_source *source,
		   struct stk_hook *request, unsigned int share,
		   struct netlink_ext_ack *extack)
{
	request->refusal = STK_REFUSAL_UNSUPPORTED;
	return 0;
}

int stk_kprobes_try(struct netlink_ext_ack *extack)
{
	return -EOPNOTSUPP;
}

int stk_kprobes_arm(struct list_head *probes, bool killable,
		    struct netlink_ext_ack *extack)
{
	return 0;
}

unsigned int stk_kprobes_give_up(struct list_head *probes)
{
	return 0;
}

void stk_kprobes_disable_unsafe(struct list_head *probes)
{
}

int stk_kprobe_watch(struct list_head *probes, struct stk_capture *capture,
		     enum stk_knob which)
{
	return 0;
}

bool stk_kprobes_remove(struct list_head *probes)
{
	return true;
}

void stk_kprobes_take_missed(struct list_head *probes, bool count)
{
}

bool stk_kprobes_retire(struct list_head *probes, unsigned long start,
			unsigned long size, bool count)
{
	return true;
}

const struct stk_hook *stk_kprobe_hook(struct kretprobe_instance *ri,
				       const struct stk_source **source)
{
	return NULL;
}
