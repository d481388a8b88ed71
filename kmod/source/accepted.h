/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks that a capture has accepted, for the files that implement source/hook.h. */
#ifndef STK_SOURCE_ACCEPTED_H
#define STK_SOURCE_ACCEPTED_H

#include <linux/hashtable.h>

#include "source/hook.h"
#include "symbol.h"

struct stk_accepted {
	struct hlist_node node;
	unsigned long address; /* with the offset */
	unsigned long site; /* with STK_METHOD_FTRACE */
	struct stk_source *source;
	bool armed;
	u8 kind;
};

struct stk_hooks {
	struct list_head node;
	struct stk_capture *capture;
	DECLARE_HASHTABLE(accepted, 10);
	unsigned int site_count;
	unsigned int kprobe_count;
	bool armed; /* so a site that comes later is armed at once */
	unsigned int armings;
	struct list_head patterns;
	unsigned int skipped; /* of their matches */
	struct list_head kprobes;
	unsigned int uprobe_count;
	struct list_head uprobes;
	struct stk_name name; /* of the hook that is being added */
};

/* Held to change any capture's sites, since a module's unloading does. */
extern struct mutex stk_hooks_lock;
extern struct list_head stk_hooks_list;

/* Both need that lock. @share is about how many hooks the capture will have. */
int stk_hook_add(struct stk_source *source, struct stk_hook *request,
		 unsigned int share, struct netlink_ext_ack *extack);
int stk_hooks_arm_source(struct stk_hooks *hooks, struct stk_source *source,
			 struct netlink_ext_ack *extack);

#endif /* STK_SOURCE_ACCEPTED_H */
