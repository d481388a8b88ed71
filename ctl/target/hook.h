/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks the functions that targets have matched. */
#ifndef STKCTL_TARGET_HOOK_H
#define STKCTL_TARGET_HOOK_H

#include "target/probe_spec.h"
#include "target/target.h"

/*
 * Finds each struct target of @targets and adds its hooks, in order. A line must
 * have its matches already. A target with nothing that can be traced is an error.
 * With @debug, says what became of every function.
 */
int hook_targets(struct capture *capture, const struct info *info,
		 struct buf *targets, bool debug);

/* Adds the hooks of the matches that @target has. */
int hook_matches(struct capture *capture, struct target *target);

/* The STK_HOOK_F_* that all hooks of @target get. */
u8 hook_flags(const struct target *target);

/* As hook_targets(), for counters. */
int hook_counters(struct capture *capture, const struct info *info,
		  struct buf *targets, struct rate rate, bool debug);

/* Fails if nothing of @target is traced. With @debug, says what became of every match. */
int hook_conclude(const struct target *target, bool debug);

/* Whether @match is traced, by its own hook or by an earlier one. */
bool hook_covers(const struct match *match);

/* The number of hooks that were added. */
size_t hook_count(const struct buf *targets);

/* The number of functions that were to be hooked, and were not. */
size_t hook_count_skipped(const struct target *target);

/* Prints a notice if any function was skipped, or a target waits for its module. */
void hook_report_skipped(const struct buf *targets);

#endif /* STKCTL_TARGET_HOOK_H */
