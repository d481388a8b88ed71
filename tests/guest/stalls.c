// SPDX-License-Identifier: GPL-2.0
/* stalls finds each kind, with its length and its culprit. */
#include "lib/guest.h"

#define STALLS "stalls --json --longer-than 150ms"

/* A busy host stalls the guest too, which may lengthen a stall or hide it inside another. */
static const char *provoke(enum fx_op op, long b, const char *kind,
			   const char *culprit)
{
	for (int tries = 0; tries < 5; tries++) {
		struct run *run = capture(STALLS);
		const char *lines;
		double ns;

		/* The timer measures from its first check. */
		let_pass(50);
		ns = 1e3 * fx_timed(op, 200, b);
		ns = op == FX_LONG_HANDLER ? 200e6 : ns;
		let_pass(50);
		check_json_lines(stop(run)->out);
		lines = json_lines(run->out,
				   op == FX_LONG_HANDLER ?
					   "\"stall\",\"kind\":\"interrupts" :
					   "\"type\":\"stall\"");
		if (count_of(lines, "\n") == 1 && strstr(lines, kind) &&
		    strstr(lines, culprit) &&
		    labs((long)(json_number(lines, "duration_ns") / 1e3 -
				ns / 1e3)) < ns / 1e4)
			return run->out;
	}
	die("no such stall");
}

TEST(interrupts_were_off)
{
	const char *out = provoke(FX_IRQS_OFF, 0, "\"interrupts\"",
				  "\"fx_run_irqs_off\"");

	ASSERT_EQ(gettid(), json_number(out, "tid"));
	ASSERT_MATCH(
		out,
		"\"type\":\"histogram\",\"kind\":\"interrupts\".*\"count\":1");
}

TEST(softirqs_were_off)
{
	ASSERT_MATCH(provoke(FX_STALL, true, "\"softirqs\"",
			     "\"fx_stall_spin\""),
		     "fx_run_stall");
}

TEST(the_cpu_did_not_reschedule)
{
	ASSERT_MATCH(provoke(FX_STALL, false, "\"scheduling\"",
			     "\"fx_stall_spin\""),
		     "fx_run_stall");
}

TEST(the_code_beneath_a_long_handler_is_not_blamed)
{
	const char *out;

#if !defined(__x86_64__) && !defined(__i386__) && !defined(__arm__) && \
	!defined(__aarch64__)
	SKIP(return, "stkctl can't read this machine's instructions");
#endif
	out = provoke(FX_LONG_HANDLER, 0, "\"interrupts\"", "\"no_culprit\"");
	ASSERT_NO_MATCH(json_lines(out, "\"no_culprit\""), "\"stack\"");
}

TEST(neither_idleness_nor_many_system_calls_are_a_stall)
{
	struct run *run = capture("stalls --longer-than 200ms");
	/* Each asks the CPUs to reschedule, maybe in the same interrupt. */
	struct run *second = capture("stalls --longer-than 200ms");

	let_pass(500);
	for (double end = now() + 0.6; now() < end;)
		fx(FX_TREE, 2000, 0);
	ASSERT_NO_MATCH(stop(run)->out, "softirqs|reschedule");
	ASSERT_NO_MATCH(stop(second)->out, "softirqs|reschedule");
}

TEST(a_stall_fires_a_watch)
{
	struct run *run = capture(
		"watch --when 'stall > 150ms' --cooldown 0 --dir /tmp/stalled");

	let_pass(50);
	fx(FX_STALL, 400, false);
	WAIT_UNTIL(matches(
		finish(spawn("stkctl report /tmp/stalled/*.stk"))->out,
		"did not reschedule for .*\n => .*(\n => .*)*fx_run_stall"));
	ASSERT_EQ(0, stop_lossy(run)->status);
}

TEST(none_is_said_in_its_own_words)
{
	NEED(STALLS);
	ASSERT_MATCH(stkctl("stalls --longer-than 1h -D 0.1")->err,
		     "no CPU stalled for that long");
}

TEST_HARNESS_MAIN
