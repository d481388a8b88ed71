/* SPDX-License-Identifier: GPL-2.0 */
/* Prints lines without waiting for a reader that has stalled. */
#ifndef STKCTL_WATCH_NOTICE_H
#define STKCTL_WATCH_NOTICE_H

#include <unistd.h>

#include "util/error.h"

/* Whether @fd takes a line now. If not, the line counts as dropped. */
bool notice_can_write(int fd);
u64 notice_nr_dropped(void);

/* A notice(), unless stderr is stalled. */
#define notice_nowait(...) \
	(notice_can_write(STDERR_FILENO) ? notice(__VA_ARGS__) : (void)0)

#endif /* STKCTL_WATCH_NOTICE_H */
