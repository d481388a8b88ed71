// SPDX-License-Identifier: GPL-2.0
/* The time, and the signals that end a command. */
#include <sys/signalfd.h>
#include <time.h>

#include "util/error.h"
#include "util/wait.h"

u64 monotonic_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

int signals_catch(int other, int flags, sigset_t *old_mask, int *fd)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (other)
		sigaddset(&set, other);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP); /* unless under nohup */

	sigprocmask(SIG_BLOCK, &set, old_mask);
	*fd = signalfd(-1, &set, SFD_CLOEXEC | flags);
	if (*fd < 0)
		return fail(
			"cannot wait for signals: %m; the kernel needs CONFIG_SIGNALFD");
	return 0;
}
