// SPDX-License-Identifier: GPL-2.0
/* tasks --chains, for the waits that are for no mutex or rwsem. */
#include <sched.h>
#include <sys/file.h>

#include "lib/guest.h"

static const char *all_chains(void)
{
	return stkctl("tasks --chains")->out;
}

TEST(a_flush_leads_to_its_worker)
{
	NEED(CHAINS);
	NEED(WORKERS);
	fx(FX_SET_GATE, false, 0);
	fx(FX_QUEUE_WORK, 0, 0);
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0) == 1);
	for (int cancels = 0; cancels < 2; cancels++) {
		struct fx_thread *thread = fx_start(1, FX_FLUSH_WORK, cancels);

		WAIT_UNTIL(task_state(thread->tid) == 'D');
		WAIT_UNTIL(matches(
			all_chains(),
			format("\\[%d\\] waits for work fx_work, run by kworker",
			       thread->tid)));
	}
	ASSERT_MATCH(all_chains(),
		     "kworker.* waits for something in fx_wait_inner");
	fx(FX_SET_GATE, true, 0);
}

static pthread_mutex_t inheriting;
static _Atomic pid_t waiter;

static void *take(void *unused)
{
	waiter = gettid();
	pthread_mutex_lock(&inheriting);
	return NULL;
}

TEST(an_rtmutex_has_its_owner)
{
	pthread_mutexattr_t attributes;
	pthread_t thread;

	NEED(CHAINS);
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	SKIP_UNLESS(!pthread_mutex_init(&inheriting, &attributes),
		    "this kernel has no priority inheritance");
	pthread_mutex_lock(&inheriting);
	pthread_create(&thread, NULL, take, NULL);
	WAIT_UNTIL(waiter && task_state(waiter) == 'S');
	ASSERT_MATCH(
		all_chains(),
		format("\\[%d\\] waits for (rt)?mutex [0-9a-f]+, held by [^ ]+ \\[%d\\]",
		       waiter, getpid()));
}

static pid_t lock_both(const char *first, const char *second)
{
	pid_t child = MUST(fork());
	int held, wanted;

	if (child)
		return child;
	held = MUST(creat(first, 0600));
	wanted = MUST(creat(second, 0600));
	MUST(flock(held, LOCK_EX));
	WAIT_UNTIL(count_of(read_file("/proc/locks"), "FLOCK") >= 2);
	flock(wanted, LOCK_EX);
	_exit(0);
}

TEST(file_locks_can_deadlock)
{
	pid_t left, right;
	const char *out;

	NEED(CHAINS);
	SKIP_UNLESS(exists("/proc/locks"), "this kernel has no file locks");
	left = lock_both("a.lock", "b.lock");
	right = lock_both("b.lock", "a.lock");
	WAIT_UNTIL(count_of(read_file("/proc/locks"), "->") == 2 &&
		   task_state(left) == 'S' && task_state(right) == 'S');
	WAIT_UNTIL(strstr(out = all_chains(), "Deadlock of 2 tasks"));
	ASSERT_MATCH(
		out,
		format("\\[%d\\] waits for file lock, held by [^ ]+ \\[%d\\]$",
		       left, right));
	kill(left, SIGKILL);
	kill(right, SIGKILL);
}

static int sleep_for_ever(void *unused)
{
	return pause();
}

TEST(a_completion_is_named)
{
	pid_t parent;

	NEED(CHAINS);
	parent = MUST(fork());
	if (!parent) {
		setpgid(0, 0);
		_exit(clone(sleep_for_ever, (char *)zeroed(65536) + 65536,
			    CLONE_VFORK, NULL));
	}
	WAIT_UNTIL(task_state(parent) == 'D');
	ASSERT_MATCH(all_chains(),
		     format("\\[%d\\] waits for completion in ", parent));
	ASSERT_MATCH(
		stkctl("tasks --chains --json --pid %d", parent)->out,
		"^\\{\"type\":\"sleeper\".*\"waits_for\":\\{\"kind\":\"completion\"");
	kill(-parent, SIGKILL);
}

TEST_HARNESS_MAIN
