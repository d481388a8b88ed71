/* SPDX-License-Identifier: GPL-2.0 */
/* Helps with a function name that the kernel does not have. */
#ifndef STKCTL_KERNEL_SUGGEST_H
#define STKCTL_KERNEL_SUGGEST_H

#include "kernel/target.h"

/* Fails, with the names in the kallsyms file @path that are nearest. */
int suggest_names(const char *path, const struct target *target);

#endif /* STKCTL_KERNEL_SUGGEST_H */
