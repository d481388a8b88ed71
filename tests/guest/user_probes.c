// SPDX-License-Identifier: GPL-2.0
/* Targets in user space: their returns, and which file and which version they mean. */
/* guest-programs: native go */
#include "lib/guest.h"
#include "lib/native.h"

#define RETURNS NATIVE "returns"
#define LOADS NATIVE "loads"

#define NEED_UPROBES()              \
	do {                        \
		NEED(EVENT_USTACK); \
		NEED(UPROBE);       \
	} while (0)

#ifdef __arm__
#define NEED_VERSIONS() \
	SKIP(return, "libc is Thumb code, and ARM's resolvers are not read")
#else
#define NEED_VERSIONS() NEED_UPROBES()
#endif

/* The values that a function has returned, in order. */
static const char *results_of(const struct run *run, const char *function)
{
	const char *all = "", *start = format(": probed_%s $retval=", function);

	for (char *at = run->out; (at = strstr(at, start)); at++)
		all = format("%s%lu ", all,
			     strtoul(at + strlen(start), NULL, 0));
	return all;
}

static const char *ten_from(int first)
{
	const char *all = "";

	for (int i = first; i < first + 10; i++)
		all = format("%s%d ", all, i);
	return all;
}

static void check_returns(struct __test_metadata *_metadata,
			  const char *program)
{
	struct run *run =
		stkctl("trace --arg '$retval:u32' 'r:%s:probed_*' -- %s",
		       program, program);

	ASSERT_MATCH(run->out, "^intact$");
	ASSERT_STREQ(ten_from(100), results_of(run, "yields"));
	ASSERT_STREQ("200 202 204 206 208 ", results_of(run, "throws"));
	ASSERT_STREQ(ten_from(300), results_of(run, "catches"));
	ASSERT_STREQ(ten_from(400), results_of(run, "tail"));
	ASSERT_STREQ(ten_from(500), results_of(run, "switch"));
	ASSERT_EQ(10, count_of(results_of(run, "data"), " "));
	ASSERT_EQ(100, count_of(results_of(run, "deep"), " "));
#ifdef __i386__
	/* Code that is independent of its position makes no tail call to a library. */
	ASSERT_STREQ("0 1 0 1 0 1 0 1 0 1 ", results_of(run, "leaves"));
#else
	/* The other half end in libc. */
	ASSERT_STREQ("0 0 0 0 0 ", results_of(run, "leaves"));
	ASSERT_EQ(5, run->lost);
	ASSERT_MATCH(run->err, "tail call");
#endif
	ASSERT_MATCH(run->err, "skipped 1 function");
}

TEST(every_way_to_return)
{
	NEED_UPROBES();
	check_returns(_metadata, RETURNS);
	/* Without symbols, ARM has no table of where functions end. */
#ifndef __arm__
	check_returns(_metadata, RETURNS "-bare");
#endif
}

TEST(a_tail_call_keeps_its_name_in_a_stack)
{
	struct run *run;

	NEED_UPROBES();
	run = stkctl("stackcount -f r:" RETURNS ":probed_tail r:" RETURNS
		     ":callee -- " RETURNS);
	ASSERT_EQ(10, count_folded(run->out, ";_start;.*;main;probed_tail$"));
	ASSERT_EQ(10, count_folded(run->out, "probed_tail"));
	ASSERT_EQ(9 + 10 + 2 + 10, count_folded(run->out, ";callee$"));
}

TEST(beside_the_uretprobe_of_another_tool)
{
	struct run *run;

	NEED_UPROBES();
	SKIP_UNLESS(has_uprobe_events(), "there is no tracefs");
	start_uretprobe_event(RETURNS, "probed_tail");
	run = stkctl_try("stackcount -f r:" RETURNS ":probed_tail -- " RETURNS
			 " plain");
	reset_tracefs();
	ASSERT_EQ(1, run->events);
	SKIP_UNLESS(symbol_address("arch_uretprobe_is_alive"),
		    "the return was seen, but this kernel hides its caller");
	ASSERT_EQ(1, count_folded(run->out, ";main;probed_tail$"));
}

TEST(a_return_that_cannot_be_seen_is_refused)
{
	struct run *run;

	NEED_UPROBES();
	run = stkctl_try("stackcount r:" RETURNS ":probed_forwards -- true");
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "tail call.*trace the callee");
#if defined(__x86_64__) || defined(__i386__)
	run = stkctl_try("stackcount r:" RETURNS ":jumps_over_data -- true");
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "can't be told from data");
#endif
}

/* Its stack is moved several times on the way down, and each time the function starts again. */
TEST(go_calls_and_returns)
{
	struct run *run;

	NEED_UPROBES();
	SKIP_UNLESS(exists("/usr/bin/gofix"),
		    "there is no Go program for this architecture");
	run = stkctl(
		"stat -e gofix:main.climb -e r:gofix:main.climb -- gofix climb");
	ASSERT_MATCH(run->out, "^climbed 300$");
	ASSERT_MATCH(format("%s%s", run->out, run->err),
		     "^ *301 .* gofix:main.climb$");
	ASSERT_MATCH(format("%s%s", run->out, run->err),
		     "^ *301 .* r:gofix:main.climb$");
}

TEST(the_soname_that_the_program_needs)
{
	NEED_UPROBES();
	ASSERT_EQ(100, stkctl("stackcount two:two_add -- " LOADS)->events);
	succeed(spawn("cp " LOADS " loads"));
	setenv("LD_LIBRARY_PATH", NATIVE "two", 1);
	ASSERT_EQ(100,
		  stkctl("stackcount two:two_add -- sh -c ./loads")->events);
}

static struct run *start_loads(const char *command)
{
	struct run *program;

	unlink("go");
	program = spawn("%s", command);
	WAIT_UNTIL(strstr(peek(program), "ready"));
	return program;
}

/* Its library is deleted, another has taken the path, and its main thread has exited. */
TEST(the_file_that_a_process_has)
{
	struct run *program, *runs[3], *run;

	NEED_UPROBES();
	SKIP_UNLESS(exists("/proc/self/map_files"),
		    "this kernel has no map_files for a deleted library");
	program = start_loads("mkdir -p a:b; cp -r " LOADS " " NATIVE
			      "two a:b; exec a:b/loads later");
	succeed(spawn("mv a:b/two/libtwo.so.2 a:b/two/libtwo.so.1"));
	runs[0] = capture("stackcount -p %d two:two_add", program->pid);
	runs[1] = capture("stackcount -p %d a:b/two/libtwo.so.1:two_add",
			  program->pid);
	runs[2] = capture("stackcount two:two_add");

	run = stkctl_try("stackcount -p %d m:cos", program->pid);
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "has no library or program called 'm'");

	write_file("go", "");
	succeed(program);
	for (int i = 0; i < COUNT_OF(runs); i++)
		ASSERT_THAT(stop(runs[i])->events == 100, "capture %d", i);
}

TEST(the_version_that_was_picked)
{
	struct run *run;

	NEED_VERSIONS();
	SKIP_UNLESS(sizeof(long) == 8, "the resolvers of i386 are not read");
	run = stkctl("stackcount -f c:memcpy c:memset " LOADS
		     ":picked -- " LOADS);
	ASSERT_NO_MATCH(run->err, "killed|skipped");
	ASSERT_EQ(100, count_folded(run->out, ";loads_calls;second_version$"));
	ASSERT_EQ(300, count_folded(run->out, ";loads_calls;"));
	run = stkctl("stackcount -f r:c:memcpy -- " LOADS);
	ASSERT_EQ(100, count_folded(run->out, ";loads_calls;"));
}

static bool adds_uprobes(const struct run *run)
{
	return matches(stkctl("tasks --tid %d", run->pid)->out, "stk_uprobe");
}

/* Since Linux 6.12 the kernel logs a uprobe that it could not take back, which fails the run. */
TEST(a_kill_while_probes_are_added_leaks_none)
{
	NEED_VERSIONS();
	for (int i = 0; i < 5; i++) {
		struct run *run = spawn("exec stkctl stackcount 'c:*'");

		WAIT_UNTIL(adds_uprobes(run) || strstr(peek(run), "Tracing"));
		finish(send_signal(run, SIGKILL));
	}
	ASSERT_EQ(100, stkctl("stackcount two:two_add -- " LOADS)->events);
}

TEST(a_file_on_tmpfs_is_probed_or_the_refusal_says_why)
{
	struct run *run;

	NEED_UPROBES();
	succeed(spawn("mkdir -p shm && mount -t tmpfs none shm && cp " NATIVE
		      "known shm"));
	run = stkctl_try(
		"stat -e r:shm/known:known_leaf -e shm/known:main -- shm/known call");
	succeed(spawn("umount -l shm"));
	if (run->status)
		ASSERT_MATCH(run->err, "can't read that file system");
	else
		ASSERT_MATCH(format("%s%s", run->out, run->err),
			     "^ *1 .* shm/known:main$");
}

TEST_HARNESS_MAIN
