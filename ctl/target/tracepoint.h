/* SPDX-License-Identifier: GPL-2.0 */
/* The targets "t:SYSTEM:NAME" and "t:NAME". */
#ifndef STKCTL_TARGET_TRACEPOINT_H
#define STKCTL_TARGET_TRACEPOINT_H

#include "module/capture.h"
#include "target/target.h"

/* Fills in the matches, as counters; with @with_formats, ready to be added. None is an error. */
int tracepoint_find(struct target *target, bool with_formats);

/* Adds a match in the cheapest way that the kernel has. Fails as capture_add_counter() does. */
int tracepoint_add(struct capture *capture, const struct source *source,
		   struct match *match);

/* Once the matches are hooked: says which have a BPF program, as that can drop events unseen. */
void tracepoint_check_bpf(const struct target *target);

#endif /* STKCTL_TARGET_TRACEPOINT_H */
