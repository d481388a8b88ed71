// SPDX-License-Identifier: GPL-2.0
/*
 * --narrow keeps only the hooks on the children of the first second. That it
 * does not happen unasked is checked in funcgraph_children.c.
 */
#include "lib/guest.h"

#define NARROWED "^stkctl: narrowed"
/* Far fewer than any kernel has, and far more than the fixture. */
#define MANY 2000
#define TREES 10
#define CHILDREN 100

TEST(one_second_after_the_first_call)
{
	const char *late_shape =
		"fx_serve(fx_run_callers(fx_caller_a(fx_leaf)))";
	struct trees trees;
	struct run *run;
	double since;
	bool in_time;

	NEED_EVERY_FUNCTION();
	run = capture("funcgraph --narrow fx_serve");
	let_pass(1500);
	ASSERT_NO_MATCH(peek_errors(run), NARROWED);
	ASSERT_EQ(MANY, hooked_functions(MANY));

	since = now();
	fx_unpreempted(FX_TREE, 0, 0);
	let_pass(300);
	fx_unpreempted(FX_CALLERS, 1, 0);
	in_time = now() - since < 1;
	WAIT_UNTIL(matches(peek_errors(run), NARROWED));
	ASSERT_GE(now() - since, 1.0);
	ASSERT_LT(hooked_functions(MANY), MANY / 10);

	fx_unpreempted(FX_TREE, 0, 0);
	fx_unpreempted(FX_CALLERS, 1, 0);
	trees = trees_of(stop(run));
	ASSERT_EQ(1, count_of(run->err, "narrowed"));
	ASSERT_MATCH(run->err, NARROWED ".*(rare.*miss|miss.*rare)");
	ASSERT_EQ(4, trees.n);
	ASSERT_EQ(2, count_shape(trees, "fx_serve(" FX_TREE_SHAPE ")"));
	SKIP_UNLESS(in_time,
		    "the guest was too slow for a second call in time");
	ASSERT_EQ(2, count_shape(trees, late_shape));
}

/* What a task that is preempted has among its calls. */
#define PREEMPTION "[^ ]*(sched|preempt|rcu|switch)[^ ]*"

/* Where the hooks change one by one, such a tree may lack children, so it is dropped. */
TEST(a_tree_that_is_open_meanwhile_is_whole_or_counted)
{
	struct fx_thread *sleeper;
	struct trees trees;
	struct run *run;

	NEED_EVERY_FUNCTION();
	run = capture("funcgraph --narrow -m2 fx_wait_outer");
	fx(FX_SET_GATE, 1, 0);
	fx(FX_WAIT, 0, 0);
	fx(FX_SET_GATE, 0, 0);
	sleeper = fx_start(1, FX_WAIT, 0);
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0) == 1);
	WAIT_UNTIL(matches(peek_errors(run), NARROWED));
	fx_release(sleeper, 1);

	trees = trees_of(stop_lossy(run));
	ASSERT_EQ(2, trees.n + run->lost);
	for (int i = 0; i < trees.n; i++)
		ASSERT_MATCH(trees.at[i].shape,
			     "^fx_wait_outer\\((" PREEMPTION
			     " )*fx_wait_inner (" PREEMPTION
			     " )*fx_leaf( " PREEMPTION ")*\\)$");
	if (run->lost)
		ASSERT_MATCH(run->err, "open while --narrow changed the hooks");
}

/* Of the trees that began within a second of the first. An interrupt adds to the others. */
static uint64_t least_overhead(struct stk_header **trees)
{
	const struct stk_call *first = ((struct stk_tree *)trees[0])->calls;
	uint64_t least = first->overhead;

	for (int i = 1; i < TREES; i++) {
		const struct stk_call *root =
			((struct stk_tree *)trees[i])->calls;

		if (root->start - first->start < 1e9 && root->overhead < least)
			least = root->overhead;
	}
	return least;
}

/* The handlers' own calls lose their hooks too. Two measurements never agree to the nanosecond. */
TEST(the_cost_is_measured_again)
{
	struct parts trees;
	struct run *run;

	NEED_EVERY_FUNCTION();
	NEED(COST);
	run = capture("funcgraph --narrow -m2 -o recorded fx_caller_a");
	for (int i = 0; i < TREES; i++)
		fx(FX_CALLERS, CHILDREN, 0);
	WAIT_UNTIL(matches(peek_errors(run), NARROWED));
	for (int i = 0; i < TREES; i++)
		fx(FX_CALLERS, CHILDREN, 0);
	/* A slow guest may be narrowed before the first trees are all made. */
	stop_lossy(run);

	trees = recorded_parts("recorded", STK_PART_TREE);
	ASSERT_EQ(2 * TREES, trees.n + run->lost);
	ASSERT_GT(trees.n, TREES);
	ASSERT_NE(least_overhead(trees.at),
		  least_overhead(trees.at + trees.n - TREES));
}

TEST_HARNESS_MAIN
