// SPDX-License-Identifier: GPL-2.0
/* Running stkctl, and showing what it printed when a test fails. */
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "run.h"
#include "text.h"

#define SHOWN_RUNS 3
#define SHOWN_LINES 50

static struct run *latest[SHOWN_RUNS];
static int runs;

/* Files, not pipes: stkctl must never wait for a test that is busy. */
static int scratch_file(void)
{
	/* O_TMPFILE came with Linux 3.11. */
	char path[] = "/tmp/.scratch-XXXXXX";
	int fd = MUST(mkostemp(path, O_CLOEXEC));

	MUST(unlink(path));
	return fd;
}

static char *contents(int fd)
{
	struct stat st;
	char *text;

	MUST(fstat(fd, &st));
	text = zeroed(st.st_size + 1);
	MUST(pread(fd, text, st.st_size, 0));
	return text;
}

struct run *spawn(const char *fmt, ...)
{
	struct run *run = zeroed(sizeof(*run));
	va_list args;

	va_start(args, fmt);
	MUST(vasprintf(&run->command, fmt, args));
	va_end(args);
	run->out_fd = scratch_file();
	run->err_fd = scratch_file();
	run->pid = MUST(fork());
	if (!run->pid) {
		/* A failed test must leave no capture for the next to find. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGINT, SIG_DFL);
		signal(SIGPIPE, SIG_DFL);
		dup2(run->out_fd, STDOUT_FILENO);
		dup2(run->err_fd, STDERR_FILENO);
		execl("/bin/sh", "sh", "-c", run->command, NULL);
		_exit(127);
	}
	latest[runs++ % SHOWN_RUNS] = run;
	return run;
}

static void read_totals(struct run *run)
{
	long events, lost;

	run->events = run->lost = -1;
	for_each_line(line, run->err) {
		if (sscanf(line, "stkctl: %ld events, %ld lost", &events,
			   &lost) == 2) {
			run->events = events;
			run->lost = lost;
		}
	}
}

bool has_ended(struct run *run)
{
	int status;

	if (!run->pid)
		return true;
	if (!MUST(waitpid(run->pid, &status, WNOHANG)))
		return false;
	run->pid = 0;
	run->status = WIFEXITED(status) ? WEXITSTATUS(status) :
					  128 + WTERMSIG(status);
	run->out = contents(run->out_fd);
	run->err = contents(run->err_fd);
	close(run->out_fd);
	close(run->err_fd);
	read_totals(run);
	return true;
}

struct run *finish(struct run *run)
{
	WAIT_UNTIL(has_ended(run));
	return run;
}

struct run *succeed(struct run *run)
{
	if (finish(run)->status)
		die("status %d from: %s", run->status, run->command);
	return run;
}

char *peek(struct run *run)
{
	return run->pid ? contents(run->out_fd) : run->out;
}

char *peek_errors(struct run *run)
{
	return run->pid ? contents(run->err_fd) : run->err;
}

static bool said_armed(struct run *run)
{
	return strstr(peek(run), "Tracing ") ||
	       strstr(peek_errors(run), "stkctl: tracing") ||
	       strstr(peek_errors(run), "stkctl: watching");
}

bool arms(struct run *run)
{
	WAIT_UNTIL(said_armed(run) || has_ended(run));
	return said_armed(run);
}

struct run *wait_armed(struct run *run)
{
	if (!arms(run))
		die("ended without arming: %s", run->command);
	return run;
}

struct run *send_signal(struct run *run, int signal)
{
	if (has_ended(run))
		die("ended too early: %s", run->command);
	MUST(kill(run->pid, signal));
	return run;
}

/* Waiting by polling would be load. */
void pause_run(struct run *run)
{
	send_signal(run, SIGSTOP);
	MUST(waitid(P_PID, run->pid, &(siginfo_t){}, WSTOPPED));
}

struct run *stop_lossy(struct run *run)
{
	if (succeed(send_signal(run, SIGINT))->lost < 0)
		die("no totals from: %s", run->command);
	return run;
}

struct run *stop(struct run *run)
{
	if (stop_lossy(run)->lost)
		die("%ld lost by: %s", run->lost, run->command);
	return run;
}

static void show_stream(const char *name, const char *text)
{
	int n = 0;

	for_each_line(line, text)
		if (n++ < SHOWN_LINES)
			fprintf(stderr, "#   %s| %.240s\n", name, line);
	if (n > SHOWN_LINES)
		fprintf(stderr, "#   %s: %d lines in all\n", name, n);
}

/* Only abort() raises the signal, so the handler may use stdio. */
static void show_runs(int signal)
{
	(void)signal;
	for (int i = 0; i < SHOWN_RUNS; i++) {
		struct run *run = latest[(runs + i) % SHOWN_RUNS];

		if (!run)
			continue;
		fprintf(stderr, "# $ %s (%s)\n", run->command,
			run->pid ? "running" :
				   format("status %d", run->status));
		show_stream("out", peek(run));
		show_stream("err", peek_errors(run));
	}
}

void show_runs_on_abort(void)
{
	struct sigaction action = {
		.sa_handler = show_runs,
		.sa_flags = SA_RESETHAND,
	};

	MUST(sigaction(SIGABRT, &action, NULL));
}
