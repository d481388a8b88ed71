// SPDX-License-Identifier: GPL-2.0
/* Other tracers stay out of the cost that funcgraph subtracts. The benchmark shows how exact it is. */
#include "lib/guest.h"

#define TREES 15
#define CHILDREN 5
#define FURTHEST_SITE 16 /* from the start of its function */
#define LONGEST_WAIT_MS 4000

static void stop_with_a_tree(struct __test_metadata *_metadata, struct run *run)
{
	fx(FX_CALLERS, 1, 0);
	ASSERT_STREQ("fx_caller_a(fx_leaf)", only_tree(stop(run)).shape);
}

TEST(one_capture_hooks_what_is_measured_on)
{
	struct run *runs[2];

	NEED(TREE);
	NEED_LIST_OF_HOOKS();
	NEED_EVERY_FUNCTION();
	for (int i = 0; i < COUNT_OF(runs); i++)
		runs[i] = capture("funcgraph " FX_ONLY " fx_caller_a");
	ASSERT_NO_MATCH(read_file(TRACEFS "enabled_functions"),
			"stk_dummy(_[0-9]|_tail|_caller)? [^(]*\\(2\\)");
	stop(runs[1]);
	stop_with_a_tree(_metadata, runs[0]);
}

/* On 32-bit ARM, the probe replaces an instruction by which the leaf's site is found. */
TEST(a_kprobe_hides_no_child_from_another_capture)
{
	struct run *probes, *run;

	NEED(TREE);
	probes = capture("funcgraph --kprobes " FX_ONLY " fx_caller_a");
	run = capture("funcgraph " FX_ONLY " fx_caller_a");
	stop(probes);
	stop_with_a_tree(_metadata, run);
}

TEST(one_capture_probes_what_is_measured_on)
{
	struct run *runs[2];

	NEED(TREE);
	NEED_LIST_OF_KPROBES();
	for (int i = 0; i < COUNT_OF(runs); i++)
		runs[i] = capture("funcgraph --kprobes " FX_ONLY
				  " fx_caller_a");
	WAIT_UNTIL(count_kprobes("stk_dummy_child") == 1);
	stop(runs[1]);
	stop_with_a_tree(_metadata, runs[0]);
}

/* The newcomer takes the probes away as it measures, and the first needs them to measure again. */
TEST(it_is_measured_again_when_another_capture_starts)
{
	struct run *first, *second;

	NEED(TREE);
	NEED_EVERY_FUNCTION();
	NEED_LIST_OF_KPROBES();
	first = capture("funcgraph --kprobes " FX_ONLY " fx_caller_a");
	second = capture("funcgraph fx_root");
	WAIT_UNTIL(count_kprobes("stk_dummy_child") == 1);
	stop(second);
	stop_with_a_tree(_metadata, first);
}

/* The least that was subtracted from fx_caller_a in that time. An interrupt adds to the others. */
static uint64_t least_overhead(struct parts trees, double from, double to)
{
	uint64_t function = symbol_address("fx_caller_a"), least = UINT64_MAX;

	for (int i = 0; i < trees.n; i++) {
		struct stk_call *root = ((struct stk_tree *)trees.at[i])->calls;

		if (root->address - function < FURTHEST_SITE &&
		    root->start > from * 1e9 && root->start < to * 1e9 &&
		    root->overhead < least)
			least = root->overhead;
	}
	if (least == UINT64_MAX)
		die("there is no tree of fx_caller_a");
	return least;
}

static void make_trees(void)
{
	for (int i = 0; i < TREES; i++)
		fx(FX_CALLERS, CHILDREN, 0);
}

/* Whether another cost is subtracted @ms after the end of a capture of every function. */
static bool cost_changes(const char *flags, int ms)
{
	struct run *other = capture("funcgraph fx_root");
	struct run *run = capture("funcgraph %s -o recorded fx_caller_a",
				  flags);
	struct parts trees;
	double ended;

	make_trees();
	stop(other);
	ended = now();
	let_pass(ms);
	make_trees();
	stop_lossy(run);
	trees = recorded_parts("recorded", STK_PART_TREE);
	return least_overhead(trees, 0, ended) !=
	       least_overhead(trees, ended, now());
}

static void check_measured_again(struct __test_metadata *_metadata,
				 const char *flags)
{
	for (int ms = 500; !cost_changes(flags, ms); ms *= 2)
		ASSERT_THAT(ms < LONGEST_WAIT_MS, "the cost stays with %s",
			    flags);
}

TEST(it_is_measured_again_when_another_tracer_ends)
{
	NEED_EVERY_FUNCTION();
	NEED(COST);
	check_measured_again(_metadata, FX_ONLY);
}

/* The worker that measures is in a tree then, and the depth leaves no room for a child. */
TEST(also_for_a_lone_root_and_in_a_tree)
{
	NEED_EVERY_FUNCTION();
	NEED(COST);
	check_measured_again(_metadata, "-m1 'process_*_work*'");
}

TEST(also_with_kprobes)
{
	NEED_EVERY_FUNCTION();
	NEED(COST);
	check_measured_again(_metadata, "--kprobes " FX_ONLY);
}

/* Returns 1 if the same cost is subtracted after ftrace was off, or -1 if it can't be switched. */
static int cost_outlasts_the_switch(void)
{
	struct run *run = capture("funcgraph " FX_ONLY
				  " -o recorded fx_caller_a");
	struct parts trees;
	double switched;
	bool was_off;

	make_trees();
	switched = now();
	was_off = try_write(FTRACE_ENABLED, "0");
	let_pass(was_off ? 2000 : 0);
	write_file(FTRACE_ENABLED, "1");
	make_trees();
	stop_lossy(run);
	if (!was_off)
		return -1;
	trees = recorded_parts("recorded", STK_PART_TREE);
	return least_overhead(trees, 0, switched) ==
	       least_overhead(trees, switched, now());
}

/* Noise in the gauge can cause a measurement too, hence the tries. */
TEST(it_is_not_measured_while_ftrace_is_off)
{
	int kept = 0;

	NEED_EVERY_FUNCTION();
	NEED(COST);
	for (int i = 0; !kept && i < 8; i++)
		kept = cost_outlasts_the_switch();
	SKIP_UNLESS(kept >= 0, "this kernel keeps ftrace on under a hook");
	ASSERT_EQ(1, kept);
}

TEST_HARNESS_MAIN
