// SPDX-License-Identifier: GPL-2.0
/* With kprobes alone, funcgraph finds children in the code, and tells when a tree lacks any. */
#include "lib/guest.h"

#define MISSING "/\\* calls may be missing \\*/"
#define TAIL_SHAPE "fx_tail_root(fx_tail_from(fx_tail_to) fx_leaf)"

static struct run *start(const char *arguments)
{
	return capture("funcgraph --kprobes %s", arguments);
}

TEST(the_first_tree_has_direct_calls_and_tail_calls)
{
	struct trees trees;
	struct run *run;

	NEED(ALL_CHILDREN);
	run = start("-m 3 'fx_*root'");
	fx(FX_TREE, 0, 0);
	fx(FX_TAIL, 0, 0);
	trees = trees_of(stop(run));
	ASSERT_EQ(1, count_shape(trees, FX_TREE_SHAPE));
	ASSERT_EQ(1, count_shape(trees, TAIL_SHAPE));
	ASSERT_NO_MATCH(run->out, MISSING);
}

TEST(a_pointer_marks_its_first_tree_and_is_followed_in_later_ones)
{
	struct trees trees;
	struct run *run;

	NEED(ALL_CHILDREN);
	run = start("-m 2 fx_dispatch");
	WAIT_UNTIL(!fx(FX_DISPATCH, 1, -1) && strstr(peek(run), "fx_common"));
	WAIT_UNTIL(!fx(FX_DISPATCH, 1, 0) && strstr(peek(run), "fx_rare"));
	trees = trees_of(stop_lossy(run));
	ASSERT_STREQ("fx_dispatch", trees.at[0].shape);
	ASSERT_GE(run->lost, 2);
	ASSERT_EQ(run->lost, count_of(run->out, "calls may be missing"));
	/* A tree that is entered just as its child is armed has both. */
	ASSERT_LE(count_shape(trees, "fx_dispatch"), run->lost);
	ASSERT_MATCH(run->err, "parts of trees lost: .*no kprobe yet");
}

/* Their breakpoints and jumps hide the instructions, also those that make the calls. */
TEST(other_probes_hide_nothing)
{
	struct run *first, *second;

	NEED(ALL_CHILDREN);
	first = start("-m 3 'fx_[rd][oi][os]*'");
	second = start("-m 3 'fx_[rd][oi][os]*'");
	fx(FX_TREE, 0, 0);
	WAIT_UNTIL(!fx(FX_DISPATCH, 1, -1) &&
		   strstr(peek(first), "fx_common") &&
		   strstr(peek(second), "fx_common"));
	ASSERT_EQ(1, count_shape(trees_of(stop_lossy(first)), FX_TREE_SHAPE));
	fx(FX_TREE, 0, 0);
	ASSERT_EQ(2, count_shape(trees_of(stop_lossy(second)), FX_TREE_SHAPE));
	ASSERT_NO_MATCH(second->err, "cannot follow.*fx_");
}

TEST(a_child_without_room_marks_its_tree)
{
	const int depth = 100;
	struct tree tree;
	struct run *run;

	NEED(ALL_CHILDREN);
	run = start("--buffer 16K fx_descend");
	fx(FX_DESCEND, depth, 0);
	tree = only_tree(stop_lossy(run));
	ASSERT_TRUE(tree.is_incomplete);
	ASSERT_GT(run->lost, 0);
	ASSERT_EQ(depth + 1, tree.n + run->lost);
	ASSERT_MATCH(run->err, "too many calls awaited their return");
}

/* Such a call hides what it calls, and that takes an instance of the kretprobe. */
TEST(a_stepped_function_without_room_is_entered_from_an_unhooked_one)
{
	struct run *run;

	NEED(ALL_CHILDREN);
	NEED(STEPS);
	run = start("--buffer 64K --step fx_recurse fx_recurse");
	fx(FX_REENTER, 150, 0);
	ASSERT_MATCH(stop_lossy(run)->out, MISSING);
	ASSERT_MATCH(run->err, "too many calls awaited their return");
}

TEST(what_cannot_be_probed_is_named)
{
	NEED(ALL_CHILDREN);
	ASSERT_MATCH(
		stkctl("funcgraph --kprobes -m 2 -d 1ms -o /dev/null __schedule")
			->err,
		"^stkctl: skipped [0-9]+ functions that cannot be probed.*switch_to");
}

/* 32-bit ARM oopses if a breakpoint is taken out of what its CPUs run meanwhile. */
TEST(what_runs_while_probes_are_removed_gets_none)
{
	struct run *run;

	NEED(ALL_CHILDREN);
	SKIP_UNLESS(symbol_address("rcu_all_qs") &&
			    (symbol_address("rcu_momentary_eqs") ||
			     symbol_address("rcu_momentary_dyntick_idle")),
		    "this kernel's RCU lacks the functions to try it with");
	run = stkctl("funcgraph --kprobes -m 3 -d 1ms -o /dev/null rcu_all_qs");
	ASSERT_MATCH(run->err, "cannot be probed.*rcu_momentary_");
}

TEST(most_of_the_cost_is_taken_off)
{
	struct trees corrected, raw;
	struct run *run;
	int good = 0;

	NEED(ALL_CHILDREN);
	run = start("-o recorded fx_caller_a");
	for (int i = 0; i < 15; i++)
		fx(FX_CALLERS, 200, 0);
	stop(run);
	corrected = trees_of(stkctl("report recorded"));
	raw = trees_of(stkctl("report --raw-times recorded"));
	ASSERT_EQ(15, raw.n);
	for (int i = 0; i < raw.n; i++)
		good += corrected.at[i].calls[0].us <
			0.7 * raw.at[i].calls[0].us;
	TH_LOG("%.0f us of %.0f are left", corrected.at[7].calls[0].us,
	       raw.at[7].calls[0].us);
	ASSERT_GT(good, 0);
}

/* Sends packets until several trees in a row are whole, and returns the last. */
static struct tree settled_tree(struct run *run)
{
	struct trees trees;
	int whole = 0;

	for (int sent = 1; whole < 3; sent++) {
		send_packets(1);
		WAIT_UNTIL(count_of(peek(run), "|  }\n") >= sent);
		trees = parse_trees(peek(run));
		whole = trees.at[trees.n - 1].is_incomplete ? 0 : whole + 1;
		if (sent == 200)
			die("the trees stay incomplete");
	}
	stop_lossy(run);
	return trees.at[trees.n - 1];
}

static bool has_call(struct tree tree, const char *name)
{
	for (int i = 0; i < tree.n; i++)
		if (!strcmp(tree.calls[i].name, name))
			return true;
	return false;
}

/* Leaves out what @err says was skipped, with its children, and what @sites does not have. */
static const char *list_calls(struct tree tree, struct tree sites,
			      const char *err)
{
	int hidden_from = STK_MAX_DEPTH, levels[STK_MAX_DEPTH + 1] = {};
	const char *calls = "";

	for (int i = 0; i < tree.n; i++) {
		struct call call = tree.calls[i];
		bool is_shown = has_call(sites, call.name);

		if (call.depth > hidden_from)
			continue;
		hidden_from = call.depth;
		if (matches(err, format("be probed.* %s(,|$)", call.name)))
			continue;
		hidden_from = STK_MAX_DEPTH;
		levels[call.depth + 1] = levels[call.depth] + is_shown;
		if (is_shown)
			calls = format("%s %d:%s", calls, levels[call.depth],
				       call.name);
	}
	return calls;
}

TEST(real_traffic_is_followed_as_with_ftrace)
{
	struct tree ours, theirs;
	struct run *run;

	NEED(ALL_CHILDREN);
	NEED_IPV4();
	pin(0, 0);
	run = start("-m 6 ip_rcv");
	ours = settled_tree(run);
	ASSERT_MATCH(ours.shape, "^ip_rcv\\(.*ip_local_deliver\\(.*udp_rcv");
	if (!hooks_every_function())
		return;

	theirs = settled_tree(capture("funcgraph -m 6 ip_rcv"));
	/* Ours also has the functions that lack an ftrace site. */
	ASSERT_STREQ(list_calls(theirs, theirs, run->err),
		     list_calls(ours, theirs, run->err));
}

TEST_HARNESS_MAIN
