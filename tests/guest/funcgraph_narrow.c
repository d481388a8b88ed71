// SPDX-License-Identifier: GPL-2.0
/*
 * --narrow keeps only the hooks on the children of the first second. That it
 * does not happen unasked is checked in funcgraph_children.c.
 */
#include "lib/guest.h"

#define NARROWED "^stkctl: narrowed"
/* Far fewer than any kernel has, and far more than the fixture. */
#define MANY 2000

TEST(one_second_after_the_first_call)
{
	const char *late_shape =
		"fx_serve(fx_run_callers(fx_caller_a(fx_leaf)))";
	struct trees trees;
	struct run *run;
	double since;
	bool in_time;

	NEED(ALL_CHILDREN);
	run = capture("funcgraph --narrow fx_serve");
	let_pass(1500);
	ASSERT_NO_MATCH(peek_errors(run), NARROWED);
	ASSERT_EQ(MANY, hooked_functions(MANY));

	since = now();
	fx(FX_TREE, 0, 0);
	let_pass(300);
	fx(FX_CALLERS, 1, 0);
	in_time = now() - since < 1;
	WAIT_UNTIL(matches(peek_errors(run), NARROWED));
	ASSERT_GE(now() - since, 1.0);
	ASSERT_LT(hooked_functions(MANY), MANY / 10);

	fx(FX_TREE, 0, 0);
	fx(FX_CALLERS, 1, 0);
	trees = trees_of(stop(run));
	ASSERT_EQ(1, count_of(run->err, "narrowed"));
	ASSERT_MATCH(run->err, NARROWED ".*(rare.*miss|miss.*rare)");
	ASSERT_EQ(4, trees.n);
	ASSERT_EQ(2, count_shape(trees, "fx_serve(" FX_TREE_SHAPE ")"));
	SKIP_UNLESS(in_time,
		    "the guest was too slow for a second call in time");
	ASSERT_EQ(2, count_shape(trees, late_shape));
}

TEST_HARNESS_MAIN
