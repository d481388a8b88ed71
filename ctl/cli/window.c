// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that does nothing but end the window. The main thread can be blocked for any length
 * of time on a pager, a disk or debug info, and a signal handler would not run in state D.
 */
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/window.h"
#include "util/wait.h"

/* The default is 8 MiB, which a board that does not overcommit would miss. */
#define STACK_SIZE (256 << 10)

static bool has_exited(pid_t program)
{
	siginfo_t info = {};

	return program &&
	       (waitid(P_PID, program, &info, WEXITED | WNOHANG | WNOWAIT) ||
		info.si_pid);
}

static void reap_orphans(pid_t program)
{
	for (;;) {
		siginfo_t info = {};

		if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) ||
		    !info.si_pid || info.si_pid == program)
			return;
		waitpid(info.si_pid, NULL, 0);
	}
}

static bool signals_end_it(struct window *window)
{
	struct signalfd_siginfo info;
	pid_t program;

	while (read(window->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo != SIGCHLD)
			return true;
	}
	program = __atomic_load_n(&window->program, __ATOMIC_SEQ_CST);
	if (window->adopts && program)
		reap_orphans(program);
	return has_exited(program);
}

static void wait_for_end(struct window *window)
{
	u64 end = deadline_after(window->opened, window->job->duration);
	struct pollfd fds[] = {
		{ .fd = window->over, .events = POLLIN },
		{ .fd = window->signals, .events = POLLIN },
	};

	while (!fds[0].revents && monotonic_now() < end) {
		if (poll_until(fds, ARRAY_SIZE(fds), end) < 0 && errno != EINTR)
			return;
		if (fds[1].revents && signals_end_it(window))
			return;
	}
}

static void *keep(void *data)
{
	struct window *window = data;
	size_t i;

	pthread_mutex_lock(&window->starting);
	pthread_mutex_unlock(&window->starting);
	wait_for_end(window);

	perf_counters_stop(&window->job->perf_counters);
	window->closed = monotonic_now();
	eventfd_write(window->over, 1);
	/* The main thread repeats the command, and reports what fails. */
	for (i = 0; i < WINDOW_CAPTURES; i++) {
		const struct capture *capture = window->captures[i];

		if (capture && capture->fd >= 0)
			capture_disarm(capture, &window->nl);
	}
	return NULL;
}

static int catch_signals(struct window *window)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP); /* unless under nohup */
	/* Were it ignored, a program would be reaped behind our back. */
	signal(SIGCHLD, SIG_DFL);
	sigaddset(&set, SIGCHLD);

	sigprocmask(SIG_BLOCK, &set, &window->old_mask);
	window->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (window->signals < 0)
		return fail(
			"cannot wait for signals: %m; the kernel needs CONFIG_SIGNALFD");
	return 0;
}

/* It takes no signals: SIGWINCH, for one, has to interrupt the main thread. */
static int start_thread(struct window *window)
{
	pthread_attr_t attr;
	sigset_t all, old;
	int code;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	code = pthread_create(&window->thread, &attr, keep, window);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	pthread_attr_destroy(&attr);
	if (code)
		return fail(
			"cannot start a thread: %s; free some memory, or raise 'ulimit -u'",
			strerror(code));
	window->has_thread = true;
	return 0;
}

static void release(struct window *window)
{
	netlink_close(&window->nl);
	if (window->signals >= 0)
		close(window->signals);
	close(window->over);
}

int window_prepare(struct window *window)
{
	int err;

	window->over = eventfd(0, EFD_CLOEXEC);
	if (window->over < 0)
		return fail(
			"cannot make an eventfd: %m; the kernel needs CONFIG_EVENTFD");
	pthread_mutex_init(&window->starting, NULL);
	pthread_mutex_lock(&window->starting);

	err = catch_signals(window);
	if (!err && window->job->nl.socket)
		err = netlink_open(&window->nl);
	if (!err)
		err = start_thread(window);
	if (err)
		release(window);
	return err;
}

void window_open(struct window *window)
{
	window->opened = monotonic_now();
	pthread_mutex_unlock(&window->starting);
}

void window_follow(struct window *window, pid_t program)
{
	__atomic_store_n(&window->program, program, __ATOMIC_SEQ_CST);
	/* The thread may have passed over its SIGCHLD already. */
	if (has_exited(program))
		eventfd_write(window->over, 1);
}

void window_close(struct window *window)
{
	if (!window->has_thread)
		return;
	eventfd_write(window->over, 1);
	if (!window->opened)
		window_open(window);
	pthread_join(window->thread, NULL);
	window->has_thread = false;
	release(window);
}
