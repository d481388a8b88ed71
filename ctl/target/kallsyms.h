/* SPDX-License-Identifier: GPL-2.0 */
/* Finds targets in the kernel's list of symbols. */
#ifndef STKCTL_TARGET_KALLSYMS_H
#define STKCTL_TARGET_KALLSYMS_H

#include "module/netlink.h"
#include "target/target.h"

/*
 * Fills in the matches of each struct target in @targets, in one pass. A target
 * that matches nothing is an error, unless it is optional. Lines are left alone.
 */
int kallsyms_find(const char *path, struct buf *targets);

/* The same, from the running kernel, reading as little of its list as it can. */
int kallsyms_find_live(struct netlink *nl, struct buf *targets);

/* Fails if @target is an offset, and has more than one function to be in. */
int kallsyms_check_ambiguous(const struct target *target);

/* Fails if the caller is shown zeros in place of addresses. */
int kallsyms_check_addresses(const char *path);

#endif /* STKCTL_TARGET_KALLSYMS_H */
