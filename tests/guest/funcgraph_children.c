// SPDX-License-Identifier: GPL-2.0
/* With every function hooked, funcgraph finds all children and no others. */
#include "lib/guest.h"

TEST(found_without_being_named)
{
	struct run *run;

	NEED(ALL_CHILDREN);
	run = capture("funcgraph fx_root");
	fx(FX_TREE, 0, 0);
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(stop(run)).shape);
}

TEST(interrupts_are_not_children)
{
	struct run *run;

	NEED(ALL_CHILDREN);
	run = capture("funcgraph fx_under_irq");
	ASSERT_GT(fx(FX_INTERRUPT, 200, 0), 0);
	ASSERT_EQ(200,
		  count_shape(trees_of(stop(run)), "fx_under_irq(fx_leaf)"));
}

TEST(one_slow_call_in_a_thousand_through_a_pointer)
{
	struct trees trees;
	struct run *run;
	int rare = 0;

	NEED(ALL_CHILDREN);
	run = capture("funcgraph -m 3 --slower-than %dms fx_dispatch",
		      FX_RARE_MS * 3 / 4);
	fx(FX_DISPATCH, 1000, 900);
	trees = trees_of(stop(run));
	for (int i = 0; i < trees.n; i++) {
		ASSERT_GE(trees.at[i].calls[0].us, FX_RARE_MS * 1000 / 2);
		rare += starts_with(trees.at[i].shape,
				    "fx_dispatch(fx_rare(msleep");
	}
	ASSERT_EQ(1, rare);
}

TEST(same_as_function_graph_on_the_fixture)
{
	struct trees ours, theirs;
	struct run *run;

	NEED(ALL_CHILDREN);
	SKIP_UNLESS(has_function_graph(), "there is no function_graph");
	start_function_graph("fx_root fx_tail_root", "*:mod:stk_fixture");
	run = capture("funcgraph " FX_ONLY " 'fx_*root'");
	/* function_graph keeps a trace for each CPU. */
	pin(0, 0);
	fx(FX_TREE, 0, 0);
	fx(FX_TAIL, 0, 0);
	ours = trees_of(stop(run));
	theirs = parse_trees(stop_function_graph());
	ASSERT_EQ(2, ours.n);
	ASSERT_EQ(2, theirs.n);
	for (int i = 0; i < ours.n; i++)
		ASSERT_THAT(count_shape(ours, theirs.at[i].shape),
			    "theirs is %s", theirs.at[i].shape);
}

static const char *commonest_shape(struct trees trees)
{
	const char *best = "";

	for (int i = 0; i < trees.n; i++)
		if (count_shape(trees, trees.at[i].shape) >
		    count_shape(trees, best))
			best = trees.at[i].shape;
	return best;
}

/*
 * One after the other, because function_graph would also list the functions of
 * ftrace and kprobes that stk calls. Packets differ a little, and it shows some
 * interrupts, so this compares the tree that most packets make.
 */
TEST(same_as_function_graph_on_real_traffic)
{
	struct trees ours, theirs;
	struct run *run;

	NEED(ALL_CHILDREN);
	SKIP_UNLESS(has_function_graph(), "there is no function_graph");
	pin(0, 0);
	start_function_graph("ip_rcv", "");
	send_packets(30);
	theirs = parse_trees(stop_function_graph());
	run = capture("funcgraph ip_rcv");
	send_packets(30);
	ours = trees_of(stop(run));
	ASSERT_EQ(30, ours.n);
	ASSERT_MATCH(commonest_shape(theirs), "udp_rcv");
	ASSERT_STREQ(commonest_shape(theirs), commonest_shape(ours));
}

TEST_HARNESS_MAIN
