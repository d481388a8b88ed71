// SPDX-License-Identifier: GPL-2.0
/* A capture that ends with no events says why. */
#include "lib/guest.h"

/* What a capture says after its totals, when the test has made three trees. */
static char *explanation(const char *arguments)
{
	struct run *run = capture("%s", arguments);

	for (int i = 0; i < 3; i++)
		fx(FX_TREE, 0, 0);
	return extract(stop(run)->err, "0 events, 0 lost\nstkctl: (.*)\n");
}

TEST(the_target_was_never_hit)
{
	NEED(ENTRY);
	ASSERT_MATCH(explanation("stackcount -K fx_wait_outer"), "never hit");
	ASSERT_MATCH(explanation("stackcount -K f:mod:absent"), "never hooked");
}

TEST(a_quiet_tracepoint_is_not_said_to_lack_a_module)
{
	NEED(TRACEPOINT);
	ASSERT_NO_MATCH(stop(capture("trace t:power:suspend_resume"))->err,
			"never hooked");
}

TEST(other_tasks_hit_it)
{
	NEED(TREE);
	NEED(OFFSPRING);
	ASSERT_MATCH(explanation("funcgraph -m1 fx_root -- sleep 1000"),
		     "^3 hits were in tasks other .* --all");
	ASSERT_MATCH(explanation("stackcount -K -p 1 fx_root"),
		     "^3 hits were in tasks");
	ASSERT_MATCH(explanation("trace -p 1 r:fx_root"),
		     "^3 hits were in tasks");
}

TEST(a_test_rejected_the_hits)
{
	NEED(TREE);
	ASSERT_MATCH(explanation("trace --filter 'cpu == 9999' fx_root"),
		     "^3 hits were rejected by --filter");
	ASSERT_MATCH(explanation("funcgraph -m1 --slower-than 1h fx_root"),
		     "^3 calls were too quick");
	ASSERT_MATCH(
		explanation(
			"watch --on fx_root --filter 'cpu == 9999' --dir /tmp/none"),
		"^--on: 3 hits were rejected");
}

TEST(a_recording_keeps_the_reason_and_events_need_none)
{
	struct run *run;

	NEED(ENTRY);
	explanation("stackcount -K -p 1 -o none.stk fx_root");
	ASSERT_MATCH(stkctl("report none.stk none.stk")->err,
		     "6 hits were in tasks");

	run = capture("stackcount -K -p %d fx_root", getpid());
	fx_join(fx_start(1, FX_TREE, 0), 1);
	ASSERT_EQ(1, stop(run)->events);
	ASSERT_NO_MATCH(run->err, "hit");
}

TEST_HARNESS_MAIN
