/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks targets in user space. */
#ifndef STKCTL_TARGET_USER_HOOK_H
#define STKCTL_TARGET_USER_HOOK_H

#include "target/probe_spec.h"
#include "target/target.h"

/*
 * As hook_targets() does for the kernel. @filter and @program, which may be NULL, tell which
 * files are meant.
 */
int user_hook_targets(struct capture *capture, const struct info *info,
		      struct buf *targets, const struct filter *filter,
		      const char *program, bool debug);

#endif /* STKCTL_TARGET_USER_HOOK_H */
