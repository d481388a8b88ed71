/* SPDX-License-Identifier: GPL-2.0 */
/* The syntax of a target. */
#ifndef STKCTL_TARGET_TARGET_H
#define STKCTL_TARGET_TARGET_H

#include "symbol/match.h"

/* @text must outlive @target, which needs target_free() even if this fails. */
int target_parse(struct target *target, const char *text,
		 enum stk_hook_kind kind, unsigned int flags);
void target_free(struct target *target);

/* Appends @match in the form of a target, without its module. */
void target_label(const struct target *target, const struct match *match,
		  struct buf *label);

#endif /* STKCTL_TARGET_TARGET_H */
