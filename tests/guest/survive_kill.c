// SPDX-License-Identifier: GPL-2.0
/* kill -9 of stkctl, at any moment, leaves nothing behind. */
#include "lib/guest.h"

static void check_killed(struct __test_metadata *_metadata, struct run *run,
			 const char *idle)
{
	/* It may have ended by itself already; then it is a zombie. */
	kill(run->pid, SIGKILL);
	finish(run);
	WAIT_UNTIL(!module_references("stk"));
	ASSERT_STREQ(idle, armed_hooks());
}

/* Kills it once it is armed, at moments on its way there, and as it disarms. */
static void kill_throughout(struct __test_metadata *_metadata,
			    const char *arguments, int moments)
{
	char *idle = armed_hooks();
	double since = now();
	struct run *run = capture("%s", arguments);
	int arming_ms = (now() - since) * 1000;
	struct fx_thread *sleeper = fx_park(1, 'S');

	ASSERT_STRNE(idle, armed_hooks());
	check_killed(_metadata, run, idle);
	fx_release(sleeper, 1);

	for (int i = 1; i <= moments; i++) {
		run = spawn("exec stkctl %s", arguments);
		/* The module's work comes last, so the moments crowd there. */
		let_pass(arming_ms - (arming_ms >> i));
		check_killed(_metadata, run, idle);
	}

	run = send_signal(capture("%s", arguments), SIGINT);
	let_pass(10);
	check_killed(_metadata, run, idle);

	run = capture("stackcount fx_leaf");
	fx(FX_CALLERS, 3, 0);
	ASSERT_EQ(3, stop(run)->events);
}

TEST(stackcount)
{
	NEED(RETURN);
	kill_throughout(_metadata,
			"stackcount 'fx_digit*' fx_site_absent r:fx_wait_inner",
			3);
}

TEST(funcgraph)
{
	NEED(TREE);
	kill_throughout(_metadata,
			format("funcgraph %s " FX_ONLY " fx_wait_outer",
			       has_feature(STK_FEATURE_OFF_CPU) ? "-C" : ""),
			3);
}

/* Nearly all of its arming is one call into ftrace, so one moment covers it. */
TEST(funcgraph_with_every_function_hooked)
{
	NEED(ALL_CHILDREN);
	kill_throughout(_metadata, "funcgraph fx_wait_outer", 1);
}

TEST(tasks_in_the_middle_of_a_dump)
{
	char *idle = armed_hooks();
	struct run *run;

	fx_park(500, 'S');
	run = spawn("exec stkctl tasks");
	while (!*peek(run))
		let_pass(1);
	check_killed(_metadata, run, idle);
	ASSERT_GT(dump_of(stkctl("tasks")).n, 500);
}

TEST_HARNESS_MAIN
