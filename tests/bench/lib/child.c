// SPDX-License-Identifier: GPL-2.0
/* Starts a program, and reads what it has used. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/lib/bench.h"

void child_start(struct child *child, const char *name, char **argv)
{
	FILE *out, *errors;

	snprintf(child->out, sizeof(child->out), "%s.out", name);
	snprintf(child->err, sizeof(child->err), "%s.err", name);
	out = open_file(child->out, "we");
	errors = open_file(child->err, "ae");

	fflush(stdout);
	child->pid = fork();
	if (child->pid < 0)
		err(1, "fork");
	if (!child->pid) {
		/* A tracer left behind would spoil every later figure. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		/* Python stays deaf to a signal that it inherits as ignored. */
		signal(SIGINT, SIG_DFL);
		dup2(fileno(out), STDOUT_FILENO);
		dup2(fileno(errors), STDERR_FILENO);
		execvp(argv[0], argv);
		err(127, "%s", argv[0]);
	}
	fclose(out);
	fclose(errors);
}

static int64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * 1000;
}

bool child_reap(struct child *child, bool block)
{
	struct rusage usage;
	int status;
	pid_t pid;

	pid = wait4(child->pid, &status, block ? 0 : WNOHANG, &usage);
	if (pid < 0)
		err(1, "wait4");
	if (!pid)
		return false;
	/* perf ends in good order, and then raises the signal again. */
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT)
		errx(1, "killed by signal %d", WTERMSIG(status));
	/* It has given its own reason. */
	if (WIFEXITED(status) && WEXITSTATUS(status))
		exit(WEXITSTATUS(status));

	child->cpu = timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
	child->rss = usage.ru_maxrss;
	return true;
}

int64_t child_cpu(const struct child *child)
{
	clockid_t clock;

	if (clock_getcpuclockid(child->pid, &clock))
		errx(1, "process %d has no clock", child->pid);
	return clock_ns(clock);
}

long child_peak_rss(const struct child *child)
{
	char line[256];
	long rss = 0;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/status", child->pid);
	file = open_file(line, "r");
	while (!rss && fgets(line, sizeof(line), file))
		sscanf(line, "VmHWM: %ld", &rss);
	fclose(file);
	return rss;
}
