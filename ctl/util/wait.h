/* SPDX-License-Identifier: GPL-2.0 */
/* The time, and waiting for it. */
#ifndef STKCTL_UTIL_WAIT_H
#define STKCTL_UTIL_WAIT_H

#include <poll.h>

#include "util/util.h"

#define NO_DEADLINE UINT64_MAX

/* In nanoseconds. In a time namespace, it differs by a constant from the time of events. */
u64 monotonic_now(void);

/* The same as another process would read it, in its own time namespace. */
u64 monotonic_now_of(u32 pid);

/* A @duration of 0 has no end. */
static inline u64 deadline_after(u64 start, u64 duration)
{
	return duration && duration < NO_DEADLINE - start ? start + duration :
							    NO_DEADLINE;
}

/* As poll(), up to a time of monotonic_now(). */
int poll_until(struct pollfd *fds, nfds_t count, u64 deadline);

#endif /* STKCTL_UTIL_WAIT_H */
