// SPDX-License-Identifier: GPL-2.0
/* stackcount's user stacks, and its targets in user space. */
/* guest-programs: native */
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/guest.h"
#include "lib/native.h"

#define KNOWN NATIVE "known"
#define FROM_START "^known[-a-z]*;_start;.*;main;known_outer;known_inner;"
#ifdef __i386__
/* The vDSO makes the system call. */
#define GETPPID "getppid;__kernel_vsyscall"
#define FROM_GETPPID "  __kernel_vsyscall\n  getppid\n"
#else
#define GETPPID "getppid"
#define FROM_GETPPID "  getppid\n"
#endif
#define TO_GETPPID FROM_START "known_leaf;known_call;" GETPPID
/* What getppid() calls, on every architecture. */
#define HOOK "__task_pid_nr_ns"

#define NEED_UPROBES()              \
	do {                        \
		NEED(EVENT_USTACK); \
		NEED(UPROBE);       \
	} while (0)

/* The program has always exited by the time that its stacks are named. */
#define folded(...) stkctl("stackcount -f " __VA_ARGS__)->out

TEST(both_stacks_by_default)
{
	NEED(EVENT_USTACK);
	ASSERT_EQ(7, count_folded(folded(HOOK " -- " KNOWN " call 7"),
				  TO_GETPPID ";.*;" HOOK "$"));
	ASSERT_EQ(7,
		  count_folded(folded("-d " HOOK " -- " KNOWN "-fixed call 7"),
			       TO_GETPPID ";-;.*;" HOOK "$"));
	ASSERT_EQ(7, count_folded(folded("-U " HOOK " -- " KNOWN " call 7"),
				  TO_GETPPID "$"));
	ASSERT_EQ(0, count_folded(folded("-K " HOOK " -- " KNOWN " call 7"),
				  "known_"));
	ASSERT_MATCH(stkctl("stackcount -d " HOOK " -- " KNOWN " call 7")->out,
		     "^    --\n" FROM_GETPPID
		     "  known_call\n(  .*\n)*  _start\n    7$");
}

/* Far more than the buffer could hold one by one. */
TEST(a_tight_loop_loses_nothing)
{
	struct run *run;

	NEED(EVENT_USTACK);
	run = stkctl("stackcount -f -U " HOOK " -- " KNOWN " call 20000");
	ASSERT_EQ(0, run->lost);
	ASSERT_EQ(20000, count_folded(run->out, TO_GETPPID "$"));
}

#define PACKETS 200

static __attribute__((noinline)) void send_below_an_absent_page(void)
{
	char absent[4096] __attribute__((aligned(4096)));

	MUST(madvise(absent, sizeof(absent), MADV_DONTNEED));
	send_packets(PACKETS);
	asm volatile("" : : "r"(absent) : "memory");
}

/*
 * That function asks lockdep about interrupts, right after the hook's read has faulted. An
 * interrupt in between would put lockdep right, so the hits are many and short.
 */
TEST(a_fault_leaves_lockdep_right)
{
	char *taints = read_file("/proc/sys/kernel/tainted");
	struct run *run;

	NEED(EVENT_USTACK);
	ASSERT_NO_MATCH(read_file("/proc/lockdep_stats"), "debug_locks: +0");
	run = capture("stackcount -f -U -p %d __local_bh_enable_ip", getpid());
	send_below_an_absent_page();
	ASSERT_GE(stop_lossy(run)->events, PACKETS);
	SKIP_UNLESS(exists("/proc/lockdep"),
		    "the reads did no harm, but this kernel has no lockdep");
	/* The way to main() leads over that page. */
	ASSERT_GE(count_folded(run->out, ";main;.*;send_below_an_absent_page;"),
		  PACKETS);
	ASSERT_STREQ(taints, read_file("/proc/sys/kernel/tainted"));
}

TEST(processes_merge_wherever_they_were_loaded)
{
	NEED(EVENT_USTACK);
	ASSERT_MATCH(stkctl("stackcount -U " HOOK
			    " -- sh -c 'for i in 1 2 3; do " KNOWN
			    " call 11; done'")
			     ->out,
		     "^" FROM_GETPPID
		     "  known_call\n(  .*\n)*  _start\n    33$");
}

TEST(names_outlive_the_file)
{
	NEED(EVENT_USTACK);
	ASSERT_EQ(5, count_folded(folded("-U " HOOK " -- sh -c 'cp " KNOWN
					 " known; ./known call 5; rm known'"),
				  TO_GETPPID "$"));
}

TEST(libraries_that_share_an_address)
{
	struct run *run;

	NEED(EVENT_USTACK);
	run = stkctl("stackcount -f -U " HOOK " -- " KNOWN " plugs 4");
	ASSERT_EQ(4,
		  count_folded(
			  run->out,
			  ";known_plug;plug_run;plug_a_inner;known_call;" GETPPID
			  "$"));
	ASSERT_EQ(4,
		  count_folded(
			  run->out,
			  ";known_plug;plug_run;plug_b_inner;known_call;" GETPPID
			  "$"));
	SKIP_UNLESS(count_of(run->err, extract(run->err, "^(0x[0-9a-f]+)$")) ==
			    2,
		    "the names are right, but no address was reused");
}

TEST(thin_recording_with_a_sysroot)
{
	struct run *run;

	NEED(EVENT_USTACK);
	succeed(spawn("cp " KNOWN
		      " known; stkctl-thin stackcount -U -o thin.stk " HOOK
		      " -- ./known call 6; "
		      "mkdir -p board/tmp; mv known board/tmp; cp " NATIVE
		      "waiters known"));
	run = stkctl("report --folded thin.stk");
	ASSERT_MATCH(run->err, "no copy of /tmp/known.*--sysroot");
	ASSERT_EQ(6,
		  count_folded(run->out,
			       ";\\[stack cut\\];\\[unknown\\];" GETPPID "$"));
	ASSERT_EQ(
		6,
		count_folded(
			stkctl("report --folded --sysroot board thin.stk")->out,
			TO_GETPPID "$"));
}

TEST(function_of_a_program)
{
	NEED_UPROBES();
	ASSERT_EQ(9,
		  count_folded(folded(KNOWN ":known_leaf -- " KNOWN " call 9"),
			       FROM_START "known_leaf$"));
	ASSERT_EQ(9, count_folded(folded(KNOWN "-fixed:known_leaf -- " KNOWN
					       "-fixed call 9"),
				  FROM_START "known_leaf$"));
	ASSERT_EQ(18, stkctl("stackcount '" KNOWN ":known_*[nt]er' -- " KNOWN
			     " call 9")
			      ->events);
}

TEST(function_of_a_library)
{
	struct run *run;

	NEED_UPROBES();
	run = stkctl_try("stackcount -f c:getppid -- " KNOWN " call 9");
#ifdef __arm__
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "Thumb");
#else
	ASSERT_EQ(9, count_folded(run->out,
				  FROM_START "known_leaf;known_call;getppid$"));
#endif
}

TEST(returns_and_the_stacks_inside_them)
{
	char *out;

	NEED_UPROBES();
	out = folded("-U r:" KNOWN ":known_inner r:" KNOWN ":known_leaf " HOOK
		     " -- " KNOWN " call 9");
	ASSERT_EQ(9, count_folded(out, FROM_START "known_leaf$"));
	ASSERT_EQ(9, count_folded(out, ";main;known_outer;known_inner$"));
	ASSERT_EQ(9, count_folded(out, TO_GETPPID "$"));
}

TEST(usdt)
{
	NEED_UPROBES();
	NEED(SEMAPHORE);
	ASSERT_EQ(8, count_folded(folded("u:" KNOWN ":known:order -- " KNOWN
					 " order 8"),
				  FROM_START "known_leaf;known_order$"));
	ASSERT_EQ(8, stkctl("stackcount 'u:" KNOWN "-fixed:*' -- " KNOWN
			    "-fixed order 8")
			     ->events);
	ASSERT_STREQ("u:" KNOWN ":order\n",
		     stkctl("list 'u:" KNOWN ":*'")->out);
}

/* Returns the value of its semaphore. */
static int ask(struct run *server, char request)
{
	char *answer = format("^semaphore %c ([0-9]+)$", request);

	write_file("requests", format("%c", request));
	WAIT_UNTIL(matches(peek(server), answer));
	return atoi(extract(peek(server), answer));
}

TEST(one_running_process_and_kill_9)
{
	struct run *server, *run;

	NEED_UPROBES();
	NEED(SEMAPHORE);
	mkfifo("requests", 0600);
	server = spawn("exec " KNOWN " serve 12");
	WAIT_UNTIL(strstr(peek(server), "ready"));

	run = capture("stackcount -f -p %d known:known_leaf", server->pid);
	succeed(spawn(KNOWN " call 5"));
	ask(server, 'a');
	ASSERT_EQ(12, count_folded(stop(run)->out, FROM_START "known_leaf$"));
	ASSERT_EQ(12, run->events);

	run = capture("stackcount u:" KNOWN ":order r:" KNOWN ":known_leaf");
	/* The kernel adds one for each mapping of the probed page. */
	ASSERT_LE(1, ask(server, 'b'));
	finish(send_signal(run, SIGKILL));
	WAIT_UNTIL(!module_references("stk"));
	ASSERT_EQ(0, ask(server, 'c'));
}

static void check_refused(struct __test_metadata *_metadata, int status,
			  const char *target, const char *cause)
{
	struct run *run = stkctl_try("stackcount %s -- true", target);

	ASSERT_EQ(status, run->status);
	ASSERT_EQ(1, count_of(run->err, "\n"));
	ASSERT_MATCH(run->err, cause);
}

TEST(bad_targets)
{
	NEED_UPROBES();
	check_refused(_metadata, 1, "nothing:malloc",
		      "no library or program called 'nothing'");
	check_refused(_metadata, 1, "./nothing:main", "cannot open ./nothing");
	check_refused(_metadata, 1, "/etc/passwd:main", "no ELF file");
	check_refused(_metadata, 1, KNOWN ":known_inlined", "inlined");
	check_refused(_metadata, 1, "u:" KNOWN ":other:order", "no USDT probe");
	check_refused(_metadata, 2, KNOWN ":main+4", "offset");
	check_refused(_metadata, 2, "-K " KNOWN ":main", "-K");
#ifndef __arm__
	check_refused(_metadata, 1, "r:c:abort", "never returns");
#endif
}

TEST(unsafe_for_a_kernel_stack_is_unsafe_for_a_user_stack)
{
#ifdef __arm__
	const char *function = "_raw_spin_lock_irqsave";
#else
	const char *function = "do_async_page_fault";
#endif

	NEED(EVENT_USTACK);
	SKIP_UNLESS(strstr(read_file("/proc/kallsyms"),
			   format(" %s\n", function)),
		    "this kernel has no such function");
	check_refused(_metadata, 1, format("-K %s", function), "safe");
	check_refused(_metadata, 1, format("-U %s", function), "safe");
}

TEST_HARNESS_MAIN
