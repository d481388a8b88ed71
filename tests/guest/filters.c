// SPDX-License-Identifier: GPL-2.0
/* The options that choose which tasks a capture sees, and when it ends. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "lib/guest.h"

/* In these tests fx_caller_a() is wanted, and fx_caller_b() must not show. */
static void check_wanted(struct __test_metadata *_metadata, struct run *run,
			 long wanted)
{
	ASSERT_EQ(wanted, count_from(stacks_of(run), "fx_leaf fx_caller_a"));
	ASSERT_EQ(wanted, run->events);
}

static void unwanted_process(void)
{
	succeed(spawn("fxcall 0 100"));
}

TEST(pid_takes_threads_born_later)
{
	struct run *run = capture("stackcount -K --pid %d fx_leaf", getpid());

	fx(FX_CALLERS, 1, 0);
	fx_join(fx_start(3, FX_CALLERS, 10), 3);
	unwanted_process();
	check_wanted(_metadata, stop(run), 31);
}

TEST(tid_takes_one_thread)
{
	struct fx_thread *threads = fx_park(3, 'S');
	struct run *run = capture("stackcount -K --tid %d fx_leaf",
				  threads[1].tid);

	fx(FX_CALLERS, 0, 100);
	fx_release(threads, 3);
	ASSERT_EQ(1, count_from(stacks_of(stop(run)), "fx_leaf fx_wait_outer"));
	ASSERT_EQ(1, run->events);
}

TEST(comm)
{
	struct run *run = capture("stackcount -K --comm wanted fx_leaf");

	set_comm("wanted");
	fx(FX_CALLERS, 6, 0);
	set_comm("wanted-not");
	fx(FX_CALLERS, 0, 100);
	check_wanted(_metadata, stop(run), 6);
}

TEST(cpu_and_comm_must_both_hold)
{
	struct run *run =
		capture("stackcount -K --cpu 1 --comm wanted fx_leaf");

	pin(0, 1);
	unwanted_process();
	set_comm("wanted");
	fx(FX_CALLERS, 6, 0);
	pin(0, 0);
	fx(FX_CALLERS, 0, 100);
	check_wanted(_metadata, stop(run), 6);
}

TEST(cgroup_and_those_below_it)
{
	struct run *run;

	NEED_CGROUP2();
	mkdir(CGROUP "outer", 0755);
	mkdir(CGROUP "outer/inner", 0755);
	run = capture("stackcount -K --cgroup " CGROUP "outer fx_leaf");
	fx(FX_CALLERS, 0, 100);
	write_file(CGROUP "outer/cgroup.procs", "0");
	fx(FX_CALLERS, 2, 0);
	write_file(CGROUP "outer/inner/cgroup.procs", "0");
	fx(FX_CALLERS, 3, 0);
	write_file(CGROUP "cgroup.procs", "0");
	fx(FX_CALLERS, 0, 100);
	check_wanted(_metadata, stop(run), 5);
}

TEST(ids_are_those_of_the_pid_namespace)
{
	struct run *outside, *run;
	pid_t init;

	SKIP_UNLESS(exists("/proc/self/ns/pid"), "there are no pid namespaces");
	outside = capture("stackcount -K -P fx_leaf");
	MUST(unshare(CLONE_NEWPID));
	init = MUST(fork());
	if (init) {
		int status;

		MUST(waitpid(init, &status, 0));
		ASSERT_EQ(0, status);
		ASSERT_EQ(4, count_of_pid(stacks_of(stop(outside)), init));
		return;
	}
	run = capture("stackcount -K -P --pid 1 fx_leaf");
	fx(FX_CALLERS, 4, 0);
	unwanted_process();
	check_wanted(_metadata, stop(run), 4);
	ASSERT_EQ(4, count_of_pid(stacks_of(run), 1));
	ASSERT_MATCH(task_of(dump_of(stkctl("tasks")), 1).header,
		     "^task:filters");
	_exit(0);
}

TEST(duration)
{
	static const char *const spellings[] = { "0.4", "400ms" };

	for (int i = 0; i < COUNT_OF(spellings); i++) {
		struct run *run = stkctl("stat --json --duration %s fx_leaf",
					 spellings[i]);

		ASSERT_MATCH(run->out, "\"length_ns\":400000000[,}]");
	}
}

TEST(sigterm_ends_a_long_duration_with_results)
{
	struct run *run = capture("stackcount -K --duration 20m fx_leaf");

	fx(FX_CALLERS, 3, 0);
	check_wanted(_metadata, succeed(send_signal(run, SIGTERM)), 3);
}

TEST(process_that_never_runs)
{
	struct run *run =
		stkctl("stackcount -K --duration 0.2 --tid %d fx_leaf",
		       fx_park(1, 'S')->tid);

	ASSERT_EQ(0, run->events);
	ASSERT_EQ(0, stacks_of(run).n);
}

/* Runs the script under stackcount, while this process calls fx_leaf() too. */
static struct run *trace_program(const char *options, const char *script)
{
	struct run *run;

	unlink("go");
	MUST(mkfifo("go", 0600));
	run = capture("stackcount -K %s fx_leaf -- sh -c 'read x <go; %s'",
		      options, script);
	fx(FX_CALLERS, 0, 100);
	write_file("go", "\n");
	return succeed(run);
}

TEST(program_from_its_first_call)
{
	NEED(OFFSPRING);
	check_wanted(_metadata, stkctl("stackcount -K fx_leaf -- fxcall 9 0"),
		     9);
}

TEST(program_with_descendants_and_orphans)
{
	/* The orphan calls only after the subshell that forked it has gone. */
	const char *script = "fxcall 1 0; sh -c \"fxcall 20 0; :\"; "
			     "( (read x <go; fxcall 300 0; echo >done) & ); "
			     "echo >go; read x <done";

	NEED(OFFSPRING);
	unlink("done");
	MUST(mkfifo("done", 0600));
	check_wanted(_metadata, trace_program("", script), 321);
}

TEST(program_with_all)
{
	struct stacks stacks = stacks_of(trace_program("--all", "fxcall 1 0"));

	ASSERT_EQ(1, count_from(stacks, "fx_leaf fx_caller_a"));
	ASSERT_EQ(100, count_from(stacks, "fx_leaf fx_caller_b"));
}

TEST(funcgraph_of_a_program)
{
	NEED(OFFSPRING);
	NEED(TREE);
	ASSERT_STREQ("fx_caller_a(fx_leaf fx_leaf)",
		     only_tree(stkctl("funcgraph " FX_ONLY
				      " fx_caller_a -- fxcall 2 0"))
			     .shape);
}

TEST_HARNESS_MAIN
