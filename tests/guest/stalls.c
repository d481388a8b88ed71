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

static const char *phase_of(const char *stall)
{
	if (strstr(stall, "fx_run_stall"))
		return "call";
	if (strstr(stall, "fx_stall_deep"))
		return "deep";
	return strstr(stall, "fx_run_phases") ? "plain" : "other";
}

/* @wanted has the kind and the phase of each stall. A busy host may add stalls, or take samples. */
static void expect_blame(long phases, long softirqs_off, const char *wanted)
{
	for (int tries = 0; tries < 5; tries++) {
		struct run *run = capture(STALLS);
		const char *found = "";
		char *lines;

		let_pass(50);
		fx(FX_PHASES, phases, softirqs_off);
		let_pass(50);
		lines = json_lines(stop(run)->out, "\"type\":\"stall\"");
		for_each_line(line, lines) {
			char kind[16];

			if (sscanf(line,
				   "{\"type\":\"stall\",\"kind\":\"%15[a-z]",
				   kind) != 1)
				die("no kind in %s", line);
			found = format("%s%s %s;", found, kind, phase_of(line));
		}
		if (!strcmp(found, wanted))
			return;
		fprintf(stderr, "# found: %s\n", found);
	}
	die("wanted: %s", wanted);
}

TEST(the_longest_call_is_blamed)
{
	/* It has neither the first sample, nor the last, nor the one at the threshold. */
	long phases = FX_PHASE(0, PLAIN, 170) | FX_PHASE(1, CALL, 350) |
		      FX_PHASE(2, PLAIN, 30);

	expect_blame(phases, 0, "scheduling call;");
	expect_blame(phases, 7, "softirqs call;");
}

TEST(whole_stacks_win_unless_they_are_few)
{
	expect_blame(FX_PHASE(0, CALL, 100) | FX_PHASE(1, DEEP, 150), 0,
		     "scheduling call;");
	expect_blame(FX_PHASE(0, DEEP, 300) | FX_PHASE(1, CALL, 30), 0,
		     "scheduling deep;");
}

TEST(a_stall_of_softirqs_is_not_also_one_of_the_code_around_it)
{
	expect_blame(FX_PHASE(0, PLAIN, 30) | FX_PHASE(1, SOFTIRQS_OFF, 200), 0,
		     "softirqs call;");
	expect_blame(FX_PHASE(0, PLAIN, 200) | FX_PHASE(1, SOFTIRQS_OFF, 200) |
			     FX_PHASE(2, SOFTIRQS_OFF, 200),
		     0, "softirqs call;softirqs call;scheduling plain;");
}

TEST(softirqs_that_were_off_too_briefly_count_for_the_stall_around_them)
{
	expect_blame(FX_PHASE(0, PLAIN, 30) | FX_PHASE(1, SOFTIRQS_OFF, 130) |
			     FX_PHASE(2, PLAIN, 30),
		     0, "scheduling call;");
}

TEST(each_sample_of_such_a_section_counts_for_its_own_calls)
{
	/* The call has most of the section, but not most of the stall. */
	expect_blame(FX_PHASE(0, PLAIN, 70) | FX_PHASE(1, PLAIN, 50) |
			     FX_PHASE(2, CALL, 80),
		     1 << 1 | 1 << 2, "scheduling plain;");
}

TEST(many_stalls_of_softirqs_have_no_say_in_the_stall_around_them)
{
	const char *stall = "";

	/* A busy host may take the samples of the last phase. */
	for (int tries = 0; tries < 5 && !*stall; tries++) {
		struct run *run = capture("stalls --json --longer-than 40ms");

		let_pass(50);
		fx(FX_PHASES,
		   FX_PHASE(0, SECTIONS, 70) | FX_PHASE(1, PLAIN, 100), 0);
		let_pass(50);
		stall = json_lines(
			stop(run)->out,
			"\"stall\",\"kind\":\"scheduling.*fx_run_phases");
		if (strstr(stall, "fx_run_stall"))
			stall = "";
	}
	ASSERT_STREQ("plain", phase_of(stall));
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

/* A pause by the host may fire the watch first, or hide the stall. */
TEST(a_stall_fires_a_watch)
{
	const char *report = "";

	for (int tries = 0; tries < 5 && !strstr(report, "did not reschedule");
	     tries++) {
		struct run *run = capture(
			"watch --when 'stall > 150ms' --count 1 --dir /tmp/stalled%d",
			tries);

		let_pass(50);
		fx(FX_STALL, 400, false);
		ASSERT_EQ(0, finish(run)->status);
		report = stkctl("report /tmp/stalled%d/*.stk", tries)->out;
	}
	ASSERT_MATCH(report,
		     "did not reschedule for .*\n => .*(\n => .*)*fx_run_stall");
}

/* Returns how many of these stalls the watch has saved so far. */
static int stall_once_more(void)
{
	const char *json;

	fx(FX_STALL, 400, false);
	json = finish(spawn("stkctl report --json /tmp/rearmed/*.stk"))->out;
	return count_of(json_lines(json, "\"type\":\"stall\".*fx_run_stall"),
			"\n");
}

TEST(a_watch_for_stalls_fires_again_until_it_is_interrupted)
{
	struct run *run = capture(
		"watch --when 'stall > 150ms' --cooldown 0 --dir /tmp/rearmed");

	WAIT_UNTIL(stall_once_more() >= 2);
	ASSERT_EQ(0, stop_lossy(run)->status);
	ASSERT_GE(run->events, 2);
}

TEST(none_is_said_in_its_own_words)
{
	NEED(STALLS);
	ASSERT_MATCH(stkctl("stalls --longer-than 1h -D 0.1")->err,
		     "no CPU stalled for that long");
}

TEST_HARNESS_MAIN
