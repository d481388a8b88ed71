// SPDX-License-Identifier: GPL-2.0
/* Gets a JVM to listen, if that is safe, and asks it for a thread dump. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/java/attach.h"
#include "runtime/java/freezer.h"
#include "runtime/java/tmpdir.h"
#include "util/file.h"

#define POLL_USEC 20000
#define MAX_REPLY_MIB 512

#define PROTOCOL_VERSION "1"

static int wait_for_libjvm(struct attach *attach)
{
	struct jvm *jvm = attach->jvm;
	int err;

	for (;; usleep(POLL_USEC)) {
		attach->delay = "its memory map is locked";
		err = jvm_read_maps(jvm);
		if (err)
			return err;
		if (jvm->is_openj9)
			return fail("it runs OpenJ9, not HotSpot");
		if (jvm->has_libjvm)
			return 0;
		if (!jvm->has_launcher)
			return fail("it is no JVM: libjvm.so is not mapped");
		attach->delay = "it is still starting";
	}
}

static int check_running(const struct jvm *jvm, struct jvm_threads *threads)
{
	int err = jvm_read_threads(jvm, threads);

	if (err)
		return err;
	/* A tracer such as strace stops single threads all the time. */
	if (threads->tracer && threads->stopped == threads->alive)
		return fail("it is stopped by a debugger, process %d",
			    threads->tracer);
	if (!threads->tracer && threads->stopped)
		return fail("it is stopped");
	if (freezer_holds(jvm->proc))
		return fail("its cgroup is frozen");
	return 0;
}

/* Why SIGQUIT could kill it, be lost or stay pending; NULL if it can't. */
static const char *signal_hazard(const struct jvm_threads *threads)
{
	if (!threads->catches_quit || !threads->has_dispatcher)
		return threads->has_listener ?
			       "its socket was deleted, and with -Xrs it can't make another" :
			       "it does not handle SIGQUIT: it is still starting, or has -Xrs and attach disabled";
	if (!threads->takes_quit)
		return "it can't take a signal: its threads block SIGQUIT or are stuck in the kernel";
	return NULL;
}

static int send_quit(const struct jvm *jvm)
{
#ifdef SYS_pidfd_send_signal
	/* Unlike kill(), this can't hit a later owner of the id. */
	if (!syscall(SYS_pidfd_send_signal, jvm->proc, SIGQUIT, NULL, 0))
		return 0;
	if (errno == ESRCH)
		return fail("it has ended");
#endif
	return kill(jvm->pid, SIGQUIT) ? fail("cannot signal it: %m") : 0;
}

static bool is_told_to_end(void)
{
	sigset_t pending;

	return !sigpending(&pending) && !sigisemptyset(&pending);
}

/* Only one signal: a JVM answers any that it does not need on its own stdout. */
static int start_listener(const struct jvm *jvm, int *sock)
{
	struct jvm_threads threads;
	sigset_t all, old;
	bool created;
	int err;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);
	err = tmpdir_add_trigger(jvm, &created);
	if (!err)
		err = send_quit(jvm);
	while (!err && *sock < 0) {
		usleep(POLL_USEC);
		if (is_told_to_end())
			err = fail("the wait for it was interrupted");
		else
			err = tmpdir_connect(jvm, sock);
		if (!err && *sock < 0)
			err = check_running(jvm, &threads);
	}
	if (created)
		tmpdir_remove_trigger(jvm);
	sigprocmask(SIG_SETMASK, &old, NULL);
	return err;
}

static int get_connection(struct attach *attach, int *sock)
{
	const struct jvm *jvm = attach->jvm;
	struct jvm_threads threads;
	const char *hazard;
	int err;

	for (;; usleep(POLL_USEC)) {
		/* The threads come last, to be fresh when the signal is sent. */
		if (tmpdir_attach_is_disabled(jvm))
			return fail("it runs with -XX:+DisableAttachMechanism");
		err = check_running(jvm, &threads);
		if (err)
			return err;
		err = tmpdir_connect(jvm, sock);
		if (err || *sock >= 0)
			return err;
		/* The tracer would get the signal, and gdb stops at it. */
		if (threads.tracer)
			return fail("it is under a debugger, process %d",
				    threads.tracer);
		hazard = signal_hazard(&threads);
		if (!hazard)
			break;
		attach->delay = hazard;
	}

	attach->delay =
		threads.has_listener ?
			"its socket was deleted, and it has not made another" :
			"it has not opened its socket: it is hung, can't write to its /tmp, or runs with -XX:+DisableAttachMechanism";
	return start_listener(jvm, sock);
}

/* A request is five strings: the version, an operation and three arguments. */
static int send_request(int sock, const char *operation, const char *argument)
{
	struct buf __free(buf) request = {};
	int err;

	buf_add(&request, PROTOCOL_VERSION, sizeof(PROTOCOL_VERSION));
	buf_add(&request, operation, strlen(operation) + 1);
	buf_add(&request, argument, strlen(argument) + 1);
	buf_fill(&request, '\0', 2);
	err = file_write(sock, "to its socket", &request);
	return err == ERR_DONE ? fail("it closed the connection") : err;
}

/* A reply is a line with a status, then text until the connection closes. */
static int read_reply(int sock, struct buf *reply)
{
	const size_t limit = (size_t)MAX_REPLY_MIB << 20;
	int err = file_read(sock, "its answer", reply, limit);
	char *text;
	long status;

	if (err)
		return err;
	if (reply->size == limit)
		return fail("its answer is over %d MiB", MAX_REPLY_MIB);
	status = strtol(buf_str(reply), &text, 10);
	if (text == reply->data || *text++ != '\n')
		return fail("it closed the connection without an answer");
	if (status)
		return fail("it refused, with status %ld: %.*s", status,
			    (int)min_u64(strcspn(text, "\n"), 200), text);

	reply->size -= text - reply->data;
	memmove(reply->data, text, reply->size);
	return reply->size ? 0 : fail("its answer is empty");
}

int attach_thread_dump(struct attach *attach, struct buf *dump)
{
	int sock, err = wait_for_libjvm(attach);

	if (err)
		return err;
	attach->delay = "its /tmp or its entries in /proc do not respond";
	err = tmpdir_enter(attach->jvm);
	if (err)
		return err;
	/* Not before, since a change of credentials clears it. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);

	err = get_connection(attach, &sock);
	if (err)
		return err;
	attach->delay =
		"it took the request, but is hung or can't reach a safepoint";
	err = send_request(sock, "threaddump", attach->locks ? "-l" : "");
	if (!err)
		err = read_reply(sock, dump);
	close(sock);
	return err;
}
