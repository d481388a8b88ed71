// SPDX-License-Identifier: GPL-2.0
/*
 * stk's own trampoline misses no call, beside other tracers and across task switches. Calls are
 * counted, and not compared with a shape, since a preemption adds the scheduler's.
 */
#include "lib/guest.h"

#define NEED_TRAMPOLINE()                                                  \
	SKIP_UNLESS(strstr(stkctl("doctor")->out, "stk's own trampoline"), \
		    "this kernel uses ftrace's trampoline")

#define LIVE "/sys/kernel/livepatch/stk_live"

static bool calls_trampoline(const char *function)
{
	return !finish(spawn("grep -m1 '^%s ' " TRACEFS
			     "enabled_functions | grep -q 'tramp: .*stk_trampoline'",
			     function))
			->status;
}

static void make_trees(int count)
{
	while (count--)
		fx(FX_TREE, 0, 0);
}

TEST(beside_a_kprobe_and_function_graph)
{
	struct run *run;

	NEED_TRAMPOLINE();
	SKIP_UNLESS(has_kprobe_events() && has_function_graph(),
		    "tracefs lacks a tracer");
	start_kprobe_event("fx_leaf");
	run = capture("funcgraph fx_root");
	make_trees(10);
	ASSERT_EQ(20, stop_kprobe_event());
	make_trees(10);
	start_kprobe_event("fx_leaf");
	make_trees(10);
	ASSERT_EQ(20, stop_kprobe_event());
	start_function_graph("fx_root", "fx_*", "");
	make_trees(10);
	ASSERT_EQ(20, count_of(stop_function_graph(), "fx_leaf"));

	/* The sites have come back to it. */
	ASSERT_TRUE(calls_trampoline("fx_leaf"));
	make_trees(10);
	ASSERT_EQ(50, stop(run)->events);
	ASSERT_EQ(100, count_of(run->out, "fx_leaf"));

	start_function_graph("fx_root", "fx_*", "");
	run = capture("funcgraph fx_root");
	make_trees(10);
	ASSERT_EQ(20, count_of(stop_function_graph(), "fx_leaf"));
	make_trees(10);
	ASSERT_EQ(40, count_of(stop(run)->out, "fx_leaf"));
}

static void patch(bool on)
{
	if (on) {
		load_module("stk_live");
		WAIT_UNTIL(atoi(read_file(LIVE "/transition")) == 0);
		return;
	}
	write_file(LIVE "/enabled", "0");
	WAIT_UNTIL(!exists(LIVE));
	unload_module("stk_live");
}

TEST(beside_a_live_patch)
{
	struct run *run;

	NEED_TRAMPOLINE();
	SKIP_UNLESS(exists("/lib/modules/stk_live.ko"),
		    "this kernel has no live patches");
	patch(true);
	run = capture("funcgraph fx_root");
	make_trees(3);
	patch(false);
	make_trees(4);
	patch(true);
	make_trees(5);
	stop(run);
	patch(false);
	ASSERT_EQ(12, trees_of(run).n);
	ASSERT_EQ(8, count_of(run->out, "fx_patched [stk_live]() {"));
	ASSERT_EQ(8 + 2 * 4, count_of(run->out, "fx_leaf"));
}

/* Each thread's last call comes after other tasks, without a tree, have had its CPU. */
TEST(a_tree_goes_on_after_a_sleep_and_on_another_cpu)
{
	struct fx_thread *threads;
	struct run *run;

	NEED_TRAMPOLINE();
	run = capture("funcgraph -m2 fx_wait_outer");
	threads = fx_park(20, 'S');
	for (int i = 0; i < 20; i++)
		pin(threads[i].tid, i % sysconf(_SC_NPROCESSORS_ONLN));
	send_packets(10);
	fx_release(threads, 20);
	ASSERT_EQ(20, count_of(stop(run)->out, "fx_leaf"));
}

TEST(a_second_capture_does_without_it)
{
	struct run *first, *second;

	NEED_TRAMPOLINE();
	first = capture("funcgraph fx_root");
	second = capture("funcgraph fx_quick");
	make_trees(5);
	ASSERT_EQ(10, count_of(stop(first)->out, "fx_leaf"));
	make_trees(5);
	ASSERT_EQ(20, count_of(stop(second)->out, "fx_leaf"));
}

TEST(stacks_unwind_through_it)
{
	struct run *trees, *run;

	NEED_TRAMPOLINE();
	trees = capture("funcgraph fx_root");
	run = capture("profile -K --folded -F 4999 --pid %d", getpid());
	for (double end = now() + 2; now() < end;)
		fx(FX_CALLERS, 100000, 0);
	stop(run);
	stop(trees);
	ASSERT_MATCH(
		run->out,
		";fx_run_callers;fx_caller_a;fx_leaf;stk_trampoline[^;]* [0-9]+$");
	ASSERT_NO_MATCH(run->out, "\\[stack .*;stk_trampoline[^;]* [0-9]+$");
}

TEST_HARNESS_MAIN
