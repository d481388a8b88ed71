/* SPDX-License-Identifier: GPL-2.0 */
/* The program that a capture runs and traces. */
#ifndef STKCTL_CLI_PROGRAM_H
#define STKCTL_CLI_PROGRAM_H

#include <signal.h>
#include <sys/types.h>

#include "util/util.h"

/* Not running when zeroed. */
struct program {
	const char *name;
	pid_t pid;
};

/* Runs @argv with the signal @mask; with @divert, its stdout is our stderr. */
int program_start(struct program *program, char **argv, const sigset_t *mask,
		  bool divert);

/* True if it has exited just now. Prints a notice if it failed. */
bool program_reap(struct program *program);

/* Ends it, if it still runs. SIGCHLD must be blocked. */
void program_terminate(struct program *program);

#endif /* STKCTL_CLI_PROGRAM_H */
