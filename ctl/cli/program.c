// SPDX-License-Identifier: GPL-2.0
/* Starts, reaps and ends the traced program. */
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/program.h"
#include "util/error.h"

#define GRACE_SECONDS 2

int program_start(struct program *program, char **argv, const sigset_t *mask,
		  bool divert)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attr;
	int code = 0;

	posix_spawn_file_actions_init(&actions);
	posix_spawnattr_init(&attr);
	posix_spawnattr_setsigmask(&attr, mask);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSIGMASK);
	if (divert)
		code = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO,
							STDOUT_FILENO);
	if (!code)
		code = posix_spawnp(&program->pid, argv[0], &actions, &attr,
				    argv, environ);
	posix_spawnattr_destroy(&attr);
	posix_spawn_file_actions_destroy(&actions);

	program->name = argv[0];
	if (!code)
		return 0;
	program->pid = 0;
	return fail("cannot run '%s': %s; check its path and its mode", argv[0],
		    strerror(code));
}

static bool has_exited(struct program *program, int *status)
{
	if (!program->pid || waitpid(program->pid, status, WNOHANG) <= 0)
		return false;
	program->pid = 0;
	return true;
}

bool program_reap(struct program *program)
{
	int status;

	if (!has_exited(program, &status))
		return false;
	if (WIFSIGNALED(status))
		notice("%s was killed by signal %d (%s)", program->name,
		       WTERMSIG(status), strsignal(WTERMSIG(status)));
	else if (WEXITSTATUS(status))
		notice("%s failed with exit status %d", program->name,
		       WEXITSTATUS(status));
	return true;
}

/* The wait has a limit even for SIGKILL, since a task in state D may stay. */
static bool end_with(struct program *program, int signal)
{
	const struct timespec grace = { .tv_sec = GRACE_SECONDS };
	sigset_t child;
	int status;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	kill(program->pid, signal);
	while (!has_exited(program, &status)) {
		if (sigtimedwait(&child, NULL, &grace) < 0 && errno == EAGAIN)
			return false;
	}
	return true;
}

void program_terminate(struct program *program)
{
	if (program_reap(program) || !program->pid)
		return;
	if (!end_with(program, SIGTERM) && !end_with(program, SIGKILL))
		notice("%s, pid %d, does not end; see 'stkctl tasks --pid %d'",
		       program->name, program->pid, program->pid);
	program->pid = 0;
}
