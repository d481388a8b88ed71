// SPDX-License-Identifier: GPL-2.0
/* The time, and waiting for it. */
#include <time.h>

#include "util/wait.h"

u64 monotonic_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

int poll_until(struct pollfd *fds, nfds_t count, u64 deadline)
{
	u64 ns = sub_u64(deadline, monotonic_now());
	const struct timespec timeout = { min_u64(ns / NSEC_PER_SEC, INT32_MAX),
					  ns % NSEC_PER_SEC };

	return ppoll(fds, count, deadline == NO_DEADLINE ? NULL : &timeout,
		     NULL);
}
