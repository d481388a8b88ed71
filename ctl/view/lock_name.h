/* SPDX-License-Identifier: GPL-2.0 */
/* What a lock is called: its kind, its address and its variable. */
#ifndef STKCTL_VIEW_LOCK_NAME_H
#define STKCTL_VIEW_LOCK_NAME_H

#include "view/view.h"

/* Zeroed but for the fields, so that it can be in a key. */
struct lock_name {
	u64 address; /* or 0 */
	const struct function *variable; /* that holds it; or NULL */
	u32 offset; /* in that */
	u32 kind; /* enum stk_lock_kind */
};

/* Such as "rwsem:R". */
const char *lock_kind_name(u32 kind);

void lock_name_load(struct lock_name *name, struct view *view,
		    const struct event *event, u32 kind, u64 address);

/* "ffffffff81000000 (variable+0x8)", or "unknown". */
void print_lock_address(struct printer *out, const struct lock_name *name);

#endif /* STKCTL_VIEW_LOCK_NAME_H */
