/* SPDX-License-Identifier: GPL-2.0 */
/* Finds targets in the kernel's list of symbols. */
#ifndef STKCTL_TARGET_KALLSYMS_H
#define STKCTL_TARGET_KALLSYMS_H

#include "module/netlink.h"
#include "target/target.h"

#define KALLSYMS_PATH "/proc/kallsyms"

/*
 * Calls @visit for each line of @path, up to the kernel's symbol @last if that is
 * not NULL. The strings last only for the call.
 */
int kallsyms_scan(const char *path, const char *last,
		  void (*visit)(const struct ksym *symbol, void *context),
		  void *context);

/*
 * Fills in the matches of each struct target in @targets, in one pass. A target
 * that matches nothing is an error, unless it is optional. Lines are left alone.
 */
int kallsyms_find(const char *path, struct buf *targets);

/* The same, from the running kernel, reading as little of its list as it can. */
int kallsyms_find_live(struct netlink *nl, struct buf *targets);

/* Offers each struct stk_symbol of @records to @target. False if they are malformed. */
bool kallsyms_offer_records(const struct buf *records, struct target *target);

/* Fails if @target is an offset, and has more than one function to be in. */
int kallsyms_check_ambiguous(const struct target *target);

/* Whether a module has a function @name at @address now. */
bool kallsyms_module_has(struct netlink *nl, const char *name, u64 address);

/* Fails if the caller is shown zeros in place of addresses. */
int kallsyms_check_addresses(const char *path);

#endif /* STKCTL_TARGET_KALLSYMS_H */
