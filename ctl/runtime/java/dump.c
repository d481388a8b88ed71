// SPDX-License-Identifier: GPL-2.0
/* Attaches from a child process, since any step of that can block for good. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/java/attach.h"
#include "runtime/java/dump.h"
#include "util/file.h"

/* For the child to clean up in, once its time is over. */
#define GRACE_MSEC 1000

/* Shared with the child, so that it outlasts the child's sudden end. */
struct attempt {
	struct attach attach;
	bool answered;
	char error[512];
};

static void set_alarm(u64 ns)
{
	u64 usec = ALIGN(ns, NSEC_PER_USEC) / NSEC_PER_USEC;
	struct itimerval timer = {
		.it_value = { usec / 1000000, usec % 1000000 },
	};

	setitimer(ITIMER_REAL, &timer, NULL);
}

static void run_child(struct attempt *attempt, u64 timeout, int out)
{
	struct buf dump = {};
	sigset_t none;
	int err;

	/* A SIGKILL for our process group must not leave the trigger behind. */
	setsid();
	/* If this gets stuck, whoever reads our output must still see its end. */
	close(STDOUT_FILENO);
	close(STDERR_FILENO);

	/* A wait for the mmap lock ends only for a signal that kills. */
	signal(SIGALRM, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	set_alarm(timeout);
	err = attach_thread_dump(&attempt->attach, &dump);
	set_alarm(0);

	if (!err)
		err = file_write(out, "the dump", &dump);
	if (err)
		snprintf(attempt->error, sizeof(attempt->error), "%s",
			 error_message());
	attempt->answered = !err;
	_exit(0);
}

static int await_child(const struct attempt *attempt, pid_t child, u64 timeout,
		       int in, struct buf *dump)
{
	struct pollfd wait = { .fd = in, .events = POLLIN };
	int err;

	/* A child in an uninterruptible sleep is left to its alarm. */
	if (poll(&wait, 1, timeout / NSEC_PER_MSEC + GRACE_MSEC) > 0) {
		err = file_read(in, "the dump", dump, SIZE_MAX);
		if (err)
			return err;
		waitpid(child, NULL, 0);
		if (attempt->answered)
			return 0;
		if (*attempt->error)
			return fail("%s", attempt->error);
	}
	return fail("after %g s, %s", (double)timeout / NSEC_PER_SEC,
		    attempt->attach.delay);
}

static int run_attempt(struct attempt *attempt, u64 timeout, struct buf *dump)
{
	int ends[2], err;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return fail("cannot make a pipe: %m");
	child = fork();
	if (!child) {
		close(ends[0]);
		run_child(attempt, timeout, ends[1]);
	}
	err = child < 0 ? fail("cannot fork: %m") : 0;
	close(ends[1]);
	if (!err)
		err = await_child(attempt, child, timeout, ends[0], dump);
	close(ends[0]);
	return err;
}

int java_dump_threads(struct jvm *jvm, bool locks, u64 timeout,
		      struct buf *dump)
{
	const u64 longest = (INT_MAX - GRACE_MSEC) * NSEC_PER_MSEC;
	const int access = PROT_READ | PROT_WRITE;
	const int flags = MAP_SHARED | MAP_ANONYMOUS;
	struct attempt *attempt;
	int err;

	/* cppcheck-suppress invalidFunctionArg ; there is no file */
	attempt = mmap(NULL, sizeof(*attempt), access, flags, -1, 0);
	if (attempt == MAP_FAILED)
		return fail("cannot map memory: %m");
	attempt->attach = (struct attach){
		.jvm = jvm,
		.locks = locks,
		.delay = "it has not been asked yet",
	};
	err = run_attempt(attempt, min_u64(timeout, longest), dump);
	munmap(attempt, sizeof(*attempt));
	return err;
}
