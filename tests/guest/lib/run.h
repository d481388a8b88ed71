/* SPDX-License-Identifier: GPL-2.0 */
/* Running stkctl, and showing what it printed when a test fails. */
#ifndef GUEST_RUN_H
#define GUEST_RUN_H

#include "base.h"

struct run {
	char *command;
	pid_t pid; /* 0 once it has ended */
	int out_fd, err_fd;
	/* The rest is set when it has ended. */
	int status; /* as a shell gives it: 128 + N for signal N */
	char *out, *err;
	long events, lost; /* from the totals line; -1 if there is none */
};

/* Starts a command line of the shell. Call it on the test's main thread. */
struct run *spawn(const char *fmt, ...) PRINTF(1);
/* Waits for its end, whatever its status. */
struct run *finish(struct run *run);
/* Waits for its end, and fails the test unless its status is 0. */
struct run *succeed(struct run *run);
struct run *wait_armed(struct run *run);
bool has_ended(struct run *run);
/* Returns false if it ended without arming. */
bool arms(struct run *run);
/* What it has written so far, to stdout and to stderr. */
char *peek(struct run *run);
char *peek_errors(struct run *run);
struct run *send_signal(struct run *run, int signal);
/* Returns once SIGSTOP has stopped it. */
void pause_run(struct run *run);

/* Runs stkctl to its end: with any status, or with status 0. */
#define stkctl_try(...) finish(spawn("exec stkctl " __VA_ARGS__))
#define stkctl(...) succeed(spawn("exec stkctl " __VA_ARGS__))

/* Starts a capture, and returns once it counts. */
#define capture(...) wait_armed(spawn("exec stkctl " __VA_ARGS__))
/* Ends a capture with Ctrl-C. Its status must be 0. */
struct run *stop_lossy(struct run *run);
/* The same, and it must report that nothing was lost. */
struct run *stop(struct run *run);

/* Old kernels take spinlocks to catch a return, and doctor says so. */
#define can_time_spinlocks() \
	(!strstr(stkctl("doctor")->out, "but the spinlocks"))

/* Makes a failing test print its latest commands with their output. */
void show_runs_on_abort(void);

#endif /* GUEST_RUN_H */
