/* SPDX-License-Identifier: GPL-2.0 */
/* Finds where a target in user space is: its file, and the offsets in it. */
#ifndef STKCTL_TARGET_USER_PROBE_H
#define STKCTL_TARGET_USER_PROBE_H

#include "target/target.h"
#include "target/user/library.h"

/* @hooks has the struct stk_hook of @match, and then those of its exits. */
typedef int probe_add_fn(void *data, struct match *match, int fd,
			 struct buf *hooks);

/*
 * Fills in the matches, with offsets for addresses, and calls @add for each that can be
 * probed, while its file is open and mapped. No match is an error.
 */
int probe_each(struct target *target, const struct probe_scope *scope,
	       probe_add_fn *add, void *data);

#endif /* STKCTL_TARGET_USER_PROBE_H */
