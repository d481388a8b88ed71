// SPDX-License-Identifier: GPL-2.0
/* Without being given their names, funcgraph finds all children and no others. */
#include "lib/guest.h"

#ifdef __arm__
#define NEED_WHOLE_FUNCTION_GRAPH() \
	SKIP(return,                \
		   "on 32-bit ARM, function_graph misses leaves that have no frame")
#else
#define NEED_WHOLE_FUNCTION_GRAPH() \
	SKIP_UNLESS(has_function_graph(), "there is no function_graph")
#endif

/* Each capture takes seconds to arm, so one serves fx_root and fx_under_irq. */
TEST(found_without_being_named_and_without_interrupts)
{
	struct trees trees;
	struct run *run;

	NEED(ALL_CHILDREN);
	run = capture("funcgraph 'fx_[ru][on][od]*'");
	fx_unpreempted(FX_TREE, 0, 0);
	ASSERT_EQ(!is_real_time(), fx(FX_INTERRUPT, 200, 0) > 0);
	trees = trees_of(stop(run));
	ASSERT_EQ(1, count_shape(trees, FX_TREE_SHAPE));
	ASSERT_EQ(200, count_shape(trees, "fx_under_irq(fx_leaf)"));
	ASSERT_EQ(201, trees.n);
}

/* The kernel then calls both probes from a dispatcher, which has a site too. */
TEST(two_return_probes_on_one_child)
{
	struct run *probes[2], *graph;

	NEED(ALL_CHILDREN);
	for (int i = 0; i < COUNT_OF(probes); i++)
		probes[i] = capture("stackcount -K r:fx_quick");
	graph = capture("funcgraph fx_root");
	for (int i = 0; i < 20; i++)
		fx_unpreempted(FX_TREE, 0, 0);
	ASSERT_EQ(20, count_shape(trees_of(stop(graph)), FX_TREE_SHAPE));
	for (int i = 0; i < COUNT_OF(probes); i++) {
		struct stacks stacks = stacks_of(stop(probes[i]));

		ASSERT_EQ(20, count_from(stacks,
					 "fx_quick fx_root fx_serve fx_ioctl"));
		ASSERT_EQ(20, stacks.total);
		ASSERT_EQ(0, count_matching(stacks, FOREIGN));
	}
}

TEST(one_slow_call_in_a_thousand_through_a_pointer)
{
	struct trees trees;
	struct run *run;
	int rare = 0;

	NEED(ALL_CHILDREN);
	run = capture("funcgraph -m 3 --slower-than %dms fx_dispatch",
		      FX_RARE_MS * 3 / 4);
	/* With kprobes, the first call through a pointer only marks its tree. */
	if (!hooks_every_function())
		fx(FX_DISPATCH, 1, 0);
	fx(FX_DISPATCH, 900, -1);
	/* By now --narrow would have given up the rare child. */
	let_pass(1500);
	ASSERT_TRUE(!hooks_every_function() || hooked_functions(2000) == 2000);
	fx(FX_DISPATCH, 100, 0);
	trees = trees_of(hooks_every_function() ? stop(run) : stop_lossy(run));
	ASSERT_EQ(!hooks_every_function(), trees.at[0].is_incomplete);
	ASSERT_NO_MATCH(run->err, "narrowed");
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
	NEED_WHOLE_FUNCTION_GRAPH();
	start_function_graph("fx_root fx_tail_root", "fx_*", "");
	run = capture("funcgraph " FX_ONLY " 'fx_*root'");
	/* function_graph keeps a trace for each CPU. */
	pin(0, 0);
	fx(FX_TREE, 0, 0);
	fx(FX_TAIL, 0, 0);
	ours = trees_of(stop(run));
	theirs = parse_function_graph(stop_function_graph());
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

/* The functions that timed calls return through, as --debug lists them. */
static const char *left_out_by(const struct run *run)
{
	const char *names = can_time_spinlocks() ? "" : "*_spin_*";

	for_each_line(line, run->err)
		if (strstr(line, "timed calls return"))
			names = format("%s %s", names,
				       extract(line, "skipped ([^ ]+)"));
	return names;
}

/*
 * One after the other, because function_graph would also list the functions of
 * ftrace and kprobes that stk calls. Packets differ a little, so this takes the
 * tree that most make. Theirs has interrupts too: on a slow kernel, most do.
 */
TEST(same_as_function_graph_on_real_traffic)
{
	struct trees ours, theirs;
	struct run *run;

	NEED_EVERY_FUNCTION();
	NEED_WHOLE_FUNCTION_GRAPH();
	pin(0, 0);
	run = capture("funcgraph --debug ip_rcv");
	send_packets(30);
	ours = trees_of(stop(run));
	start_function_graph("ip_rcv", "", left_out_by(run));
	send_packets(30);
	theirs = parse_function_graph(stop_function_graph());
	ASSERT_EQ(30, ours.n);
	ASSERT_MATCH(commonest_shape(ours), "udp_rcv");
	ASSERT_THAT(count_shape(theirs, commonest_shape(ours)),
		    "ours is %s, and theirs is %s", commonest_shape(ours),
		    commonest_shape(theirs));
}

TEST_HARNESS_MAIN
