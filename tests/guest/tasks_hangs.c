// SPDX-License-Identifier: GPL-2.0
/* tasks --chains, for the waits that are for no mutex or rwsem. */
/* guest-parts: drivers */
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <linux/fs.h>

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

/* The chains while the fixture hangs. They must have its wait, between two patterns. */
static const char *chains_of_hang(enum fx_hang how, const char *before,
				  const char *after)
{
	struct fx_thread *thread = fx_start(1, FX_HANG, how);
	const char *out;

	WAIT_UNTIL(task_state(thread->tid) == 'D');
	let_pass(100);
	out = all_chains();
	fx(FX_HANG, FX_END_HANG, 0);
	fx_join(thread, 1);
	if (!matches(out, format("%s\\[%d\\] waits for %s", before, thread->tid,
				 after)))
		die("no wait for %s in: %s", after, out);
	return out;
}

TEST(a_flush_can_deadlock)
{
	NEED(CHAINS);
	NEED(WORKERS);
	SKIP_UNLESS(!feature_of(STK_FEATURE_CHAINS).needs,
		    "this kernel's mutexes have no owners");
	ASSERT_MATCH(chains_of_hang(FX_HANG_IN_FLUSH,
				    "^Deadlock of 2 tasks:\n(.*\n)? [^ ]+ ",
				    "work fx_needs_mutex"),
		     "^ kworker.* waits for (rt)?mutex .*, held by ");
}

TEST(a_folio_lock_and_io_are_named)
{
	NEED(CHAINS);
	ASSERT_MATCH(chains_of_hang(FX_HANG_ON_PAGE, "", "folio lock"),
		     "folio lock( or I/O)? in [a-z_]+ \\[stk_fixture\\]");
	ASSERT_MATCH(chains_of_hang(FX_HANG_ON_IO, "", "I/O"),
		     "in fx_hang_on_io");
}

TEST(a_frozen_file_system_is_named)
{
	const char *out;
	pid_t writer;
	int fd;

	NEED(CHAINS);
	finish(spawn(
		"for name in crc16 crc32c_generic mbcache jbd2 ext4 loop; do "
		"insmod /lib/modules/$name.ko; done"));
	SKIP_UNLESS(exists("/dev/loop1") &&
			    strstr(read_file("/proc/filesystems"), "ext4"),
		    "this kernel has no ext4 on a loop device");
	succeed(spawn(
		"dd if=/dev/zero of=frozen.img bs=1M count=2 && losetup /dev/loop1 frozen.img && "
		"mke2fs /dev/loop1 && mkdir frozen && mount -t ext4 /dev/loop1 frozen"));
	fd = MUST(open("frozen/file", O_CREAT | O_WRONLY, 0600));
	for (int creates = 0; creates < 2; creates++) {
		MUST(ioctl(fd, FIFREEZE, 0));
		writer = MUST(fork());
		if (!writer)
			_exit(creates ? mkdir("frozen/new", 0700) :
					write(fd, "x", 1));
		WAIT_UNTIL(task_state(writer) == 'D');
		out = all_chains();
		MUST(ioctl(fd, FITHAW, 0));
		MUST(waitpid(writer, NULL, 0));
		ASSERT_MATCH(out,
			     format("\\[%d\\] waits for frozen file system",
				    writer));
	}
	close(fd);
	succeed(spawn("umount frozen; losetup -d /dev/loop1; true"));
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
