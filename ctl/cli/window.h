/* SPDX-License-Identifier: GPL-2.0 */
/* The time in which a job counts. It ends on time, whatever the main thread is blocked on. */
#ifndef STKCTL_CLI_WINDOW_H
#define STKCTL_CLI_WINDOW_H

#include <pthread.h>
#include <signal.h>

#include "cli/command.h"

#define WINDOW_CAPTURES 2

/* Zero it, and set @job and @captures. */
struct window {
	struct job *job;
	/* Stopped in this order. Each may be NULL, or not open. */
	const struct capture *captures[WINDOW_CAPTURES];

	int over; /* an eventfd that is readable from the end on */
	sigset_t old_mask; /* of signals, for a program to start with */
	u64 opened;
	u64 closed; /* valid after window_close() */

	int signals; /* a signalfd */
	struct netlink nl;
	pthread_t thread;
	pthread_mutex_t starting; /* held until the window opens */
	bool adopts; /* the program's orphans, as a child subreaper */
	bool has_thread;
	pid_t program; /* or 0; both threads use it */
};

/*
 * Call it just before the captures start. The signals that end a command stay blocked from
 * here on, so that a second Ctrl-C costs no results.
 */
int window_prepare(struct window *window);

/* The captures have started. The job's duration or a signal now stops them and perf's counters. */
void window_open(struct window *window);

/* So does the exit of this child, which is left for the caller to reap. */
void window_follow(struct window *window, pid_t program);

/* Ends the window unless it is over, and waits until all has stopped. Fine to repeat. */
void window_close(struct window *window);

#endif /* STKCTL_CLI_WINDOW_H */
