/* SPDX-License-Identifier: GPL-2.0 */
/* The target "mem:": a hardware watchpoint, written as in perf. */
#ifndef STKCTL_TARGET_WATCHPOINT_H
#define STKCTL_TARGET_WATCHPOINT_H

#include "target/probe_spec.h"

/* For a target whose pattern begins with WATCHPOINT_PREFIX. Leaves only the variable in that. */
int watchpoint_parse(struct target *target);

/* Finds the variable, and gives @target its one match. */
int watchpoint_add(struct capture *capture, const struct info *info,
		   struct target *target);

#endif /* STKCTL_TARGET_WATCHPOINT_H */
