// SPDX-License-Identifier: GPL-2.0
/* The time, and waiting for it. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "util/file.h"
#include "util/wait.h"

u64 monotonic_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* 0 on a kernel without time namespaces. */
static s64 monotonic_offset(u32 pid)
{
	char path[sizeof("/proc/4294967295/timens_offsets")], line[64];
	s64 seconds, ns;

	snprintf(path, sizeof(path), "/proc/%u/timens_offsets", pid);
	if (!file_read_line(path, line, sizeof(line)) ||
	    sscanf(line, "%*s %lld %lld", &seconds, &ns) != 2)
		return 0;
	return seconds * NSEC_PER_SEC + ns;
}

u64 monotonic_now_of(u32 pid)
{
	return monotonic_now() - monotonic_offset(getpid()) +
	       monotonic_offset(pid);
}

int poll_until(struct pollfd *fds, nfds_t count, u64 deadline)
{
	u64 ns = sub_u64(deadline, monotonic_now());
	const struct timespec timeout = { min_u64(ns / NSEC_PER_SEC, INT32_MAX),
					  ns % NSEC_PER_SEC };

	return ppoll(fds, count, deadline == NO_DEADLINE ? NULL : &timeout,
		     NULL);
}
