/* SPDX-License-Identifier: GPL-2.0 */
/* Finds targets in the kernel's list of symbols. */
#ifndef STKCTL_KERNEL_KALLSYMS_H
#define STKCTL_KERNEL_KALLSYMS_H

#include "kernel/target.h"

#define KALLSYMS_PATH "/proc/kallsyms"

/* Calls @visit for each line of @path. The strings last only for the call. */
int kallsyms_scan(const char *path,
		  void (*visit)(const struct ksym *symbol, void *context),
		  void *context);

/*
 * Fills in the matches of each struct target in @targets, in one pass. A target
 * that matches nothing is an error, unless it is optional.
 */
int kallsyms_find(const char *path, struct buf *targets);

/* Fails if the caller is shown zeros in place of addresses. */
int kallsyms_check_addresses(const char *path);

#endif /* STKCTL_KERNEL_KALLSYMS_H */
