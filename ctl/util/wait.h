/* SPDX-License-Identifier: GPL-2.0 */
/* What a loop needs to wait for its end: the time, and the signals that ask for it. */
#ifndef STKCTL_UTIL_WAIT_H
#define STKCTL_UTIL_WAIT_H

#include <signal.h>

#include "util/util.h"

/* In nanoseconds, by the clock that events have. */
u64 monotonic_now(void);

/*
 * Blocks SIGINT, SIGTERM, SIGHUP unless that is ignored, and @other unless it is 0.
 * Sets *@fd to a signalfd for them, with @flags. @old_mask may be NULL.
 */
int signals_catch(int other, int flags, sigset_t *old_mask, int *fd);

#endif /* STKCTL_UTIL_WAIT_H */
