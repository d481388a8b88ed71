// SPDX-License-Identifier: GPL-2.0
/* pstack agrees with eu-stack or gdb, frame for frame, on Debian's own programs. */
/* guest-programs: native */
/* guest-packages: elfutils gdb-minimal libc6-dbg nginx redis-server python3-minimal */
#include <linux/random.h>
#include <sys/ioctl.h>

#include "lib/guest.h"
#include "lib/native.h"

#ifdef __arm__
/* eu-stack can't read EXIDX. Debian's C code has few tables, so both may stop early. */
#define HAS_TABLES false
#define PSTACK "pstack %d"
/* In eu-stack's layout, and without the inlined calls, which repeat an address. */
#define PEER                                                                           \
	"gdb -batch -nx -iex 'set print frame-info location-and-address' "             \
	"-ex 'set backtrace past-main' -ex 'thread apply all bt' -p %d | "             \
	"awk '/^Thread .*LWP/ { sub(/.*LWP /, \"\"); print \"TID \" ($0 + 0) \":\" } " \
	"/^#/ && $2 != last { print; last = $2 }'"
#else
#define HAS_TABLES true
#define PSTACK "pstack --strict %d"
#define PEER "eu-stack -n 0 -p %d"
#endif

/* Stopped, so that both see one moment. */
static void compare(struct __test_metadata *_metadata, pid_t pid,
		    const char *function)
{
	struct run *ours, *theirs;

	kill(pid, SIGSTOP);
	for (pid_t *tid = threads_of(pid); *tid; tid++)
		WAIT_UNTIL(task_state(*tid) == 'T');
	ours = stkctl(PSTACK, pid);
	theirs = succeed(spawn(PEER, pid));
	for (pid_t *tid = threads_of(pid); *tid; tid++)
		ASSERT_THAT(!strcmp(thread_addresses(ours->out, *tid),
				    thread_addresses(theirs->out, *tid)),
			    "thread %d", *tid);
	ASSERT_MATCH(ours->out, function);
	ASSERT_MATCH(theirs->out, function);
	kill(pid, SIGKILL);
}

TEST(nginx)
{
	struct run *run;

	write_file(
		"nginx.conf",
		"daemon off; master_process off; user root; pid /tmp/nginx.pid; events {}\n");
	run = spawn("exec nginx -e stderr -c /tmp/nginx.conf");
	WAIT_UNTIL(exists("nginx.pid"));
	compare(_metadata, wait_asleep(run->pid),
		HAS_TABLES ? "ngx_process_events_and_timers" : "epoll_p?wait");
}

TEST(redis)
{
	int bits = 512;
	pid_t pid;

	/* It waits for randomness, which an idle guest of before 5.4 never gathers. */
	MUST(ioctl(MUST(open("/dev/random", O_RDWR)), RNDADDTOENTCNT, &bits));
	pid = start_ready(
		"redis-server --port 0 --unixsocket /tmp/redis.socket --hz 1");
	compare(_metadata, wait_asleep(pid), "aeMain");
}

TEST(python)
{
	write_file(
		"nested.py",
		"import _thread, time\n"
		"def down(n):\n"
		"    return list(map(down, [n - 1])) if n else time.sleep(1e6)\n"
		"_thread.start_new_thread(down, (100,))\n"
		"print('ready', flush=True)\n"
		"down(3)\n");
	compare(_metadata, wait_asleep(start_ready("python3 nested.py")),
		HAS_TABLES ? "_PyEval_EvalFrameDefault" : "clock_nanosleep");
}

TEST(threaded_cplusplus)
{
	compare(_metadata, wait_asleep(start_ready(NATIVE "waiters")),
		"shop::Queue<int>::take");
}

TEST(debuginfod_only_when_asked_for)
{
	pid_t pid = wait_asleep(start_ready(NATIVE "known-bare sleep"));
	char *id = build_id_of(NATIVE "known");

#ifndef __x86_64__
	SKIP(return, "the stkctl of an ARM guest is static");
#endif
	succeed(spawn("mkdir -p server/buildid/%s; cp " NATIVE
		      "known.debug server/buildid/%s/debuginfo",
		      id, id));
	setenv("DEBUGINFOD_CACHE_PATH", "/tmp/cache", 1);
	ASSERT_NO_MATCH(stkctl("pstack %d", pid)->out, "known_leaf");
	ASSERT_FALSE(exists("cache"));
	setenv("DEBUGINFOD_URLS", "file:///tmp/server", 1);
	ASSERT_MATCH(thread_names(stkctl("pstack %d", pid)->out, pid),
		     KNOWN_PATH);
}

TEST_HARNESS_MAIN
