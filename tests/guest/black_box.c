// SPDX-License-Identifier: GPL-2.0
/* --black-box keeps the newest events, counts the rest, and lets stkctl sleep. */
#include "lib/guest.h"

static long switches_of_run(const struct run *run)
{
	return atol(extract(read_file(format("/proc/%d/status", run->pid)),
			    "^voluntary_ctxt_switches:.([0-9]+)"));
}

TEST(only_the_newest_hits_are_kept)
{
	struct run *run;
	long switches;

	NEED(ENTRY);
	pin(0, 0);
	run = capture(
		"trace --black-box --buffer 4K --arg 'n=$arg1:s32' fx_receive");
	switches = switches_of_run(run);
	fx(FX_EVENTS, 1000, 0);
	let_pass(1500);
	ASSERT_GE(switches + 4, switches_of_run(run));
	ASSERT_STREQ("", peek(run));

	stop_lossy(run);
	ASSERT_EQ(1000, run->events + run->lost);
	ASSERT_LT(20, run->events);
	ASSERT_MATCH(run->err,
		     format("%ld events lost: .*--black-box", run->lost));
	ASSERT_EQ(run->events, count_of(run->out, "\n"));
	ASSERT_EQ(1000 + FX_FIRST_NUMBER - run->events,
		  atol(extract(run->out, " n=([0-9]+)$")));
	ASSERT_MATCH(run->out, format(" n=%d$", 999 + FX_FIRST_NUMBER));
}

TEST(trees_stay_whole)
{
	struct run *run;

	NEED(TREE);
	pin(0, 0);
	run = capture("funcgraph --black-box --buffer 4K " FX_ONLY " fx_root");
	for (int i = 0; i < 50; i++)
		fx(FX_TREE, 0, 0);
	stop_lossy(run);
	ASSERT_EQ(50, run->events + run->lost);
	ASSERT_LT(4, run->events);
	ASSERT_EQ(run->events, count_shape(trees_of(run), FX_TREE_SHAPE));
}

TEST(samples_are_kept_too)
{
	struct run *run = capture("profile --black-box --buffer 16K -f");

	fx(FX_TREE, 300000, 0);
	ASSERT_MATCH(stop_lossy(run)->out, "fx_spin");
}

TEST_HARNESS_MAIN
