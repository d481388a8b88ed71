/* SPDX-License-Identifier: GPL-2.0 */
/* The init code of modules, which kallsyms goes on listing after it has been freed. */
#ifndef STKCTL_TARGET_FREED_H
#define STKCTL_TARGET_FREED_H

#include "target/target.h"

/* Before target_settle(). A target that names its module then waits for the next load. */
void freed_drop(struct target *target);

#endif /* STKCTL_TARGET_FREED_H */
