/* SPDX-License-Identifier: GPL-2.0 */
/* Makes targets follow their modules, from one load to the next. */
#ifndef STKCTL_TARGET_LATE_H
#define STKCTL_TARGET_LATE_H

#include "target/probe_spec.h"
#include "target/target.h"

/* The kernel names the module in snd-pcm.ko snd_pcm. NULL is any. The caller frees it. */
char *late_module_pattern(const char *module);

/*
 * Lets each struct target of @targets that names a module wait for it, unless it is there. All
 * may wait if @program, which may be NULL, runs insmod or modprobe.
 */
void late_mark_waiting(const struct info *info, struct buf *targets,
		       char **program);

/*
 * Gives stk.ko the pattern of each target. Do that before their names are looked up, so
 * that no module can come in between. A line must have its matches already.
 */
int late_add_patterns(struct capture *capture, const struct info *info,
		      const struct buf *targets);

/* Hooks @targets in each module that is on offer, and lets it run. @debug as for hooks. */
int late_answer(struct capture *capture, const struct buf *targets, bool debug);

#endif /* STKCTL_TARGET_LATE_H */
