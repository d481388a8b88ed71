// SPDX-License-Identifier: GPL-2.0
/* stackcount finds what each form of target names, and counts it exactly. */
#include "lib/guest.h"

/* Counts the targets while the fixture serves one request. */
static struct run *count(const char *arguments, enum fx_op op, long a, long b)
{
	struct run *run = capture("stackcount -K %s", arguments);

	fx(op, a, b);
	return stop(run);
}

static void check_both_callers(struct __test_metadata *_metadata,
			       const char *arguments)
{
	struct run *run = count(arguments, FX_CALLERS, 2, 3);
	struct stacks stacks = stacks_of(run);

	ASSERT_MATCH(run->out, "^Tracing 2 functions for ");
	ASSERT_EQ(1, count_from(stacks, "fx_caller_a fx_run_callers"));
	ASSERT_EQ(1, count_from(stacks, "fx_caller_b fx_run_callers"));
	ASSERT_EQ(2, stacks.total);
}

TEST(name)
{
	struct run *run = count("fx_leaf", FX_CALLERS, 1234, 77);
	struct stacks stacks = stacks_of(run);

	ASSERT_EQ(1234, count_from(stacks, "fx_leaf fx_caller_a"));
	ASSERT_EQ(77, count_from(stacks, "fx_leaf fx_caller_b"));
	ASSERT_EQ(1311, stacks.total);
	ASSERT_EQ(1311, run->events);
}

TEST(several_names)
{
	check_both_callers(_metadata, "fx_caller_a fx_caller_b");
}

TEST(wildcard)
{
	check_both_callers(_metadata, "'fx_caller_*'");
}

TEST(regular_expression)
{
	check_both_callers(_metadata, "-r '^fx_call.*_[ab]$'");
}

TEST(overlapping_targets_count_once)
{
	check_both_callers(_metadata, "fx_caller_a 'fx_caller_?'");
}

TEST(module)
{
	struct stacks stacks;

	/* Opening the device may call helpers that -Os left out of line. */
	fx(FX_WAITERS, 0, 0);
	stacks = stacks_of(count("'*:mod:stk_fixture'", FX_CALLERS, 5, 0));
	ASSERT_EQ(5, count_from(stacks, "fx_leaf"));
	ASSERT_EQ(1, count_from(stacks, "fx_caller_a"));
	ASSERT_EQ(1, count_from(stacks, "fx_ioctl"));
	ASSERT_EQ(stacks.total, count_matching(stacks, "^fx_"));
}

TEST(offset)
{
	long offset = fx(FX_BRANCH, 2, 0);
	struct run *run;

	NEED(OFFSET);
	run = count(format("-s fx_branchy+%#lx", offset), FX_BRANCH, 100, 0);
	ASSERT_EQ(50,
		  count_matching(stacks_of(run),
				 format("^fx_branchy\\+%#lx fx_run_branch\\+",
					offset)));
	ASSERT_EQ(50, run->events);
}

TEST(function_return)
{
	struct stacks stacks;

	NEED(RETURN);
	stacks = stacks_of(count("r:fx_leaf", FX_CALLERS, 30, 4));
	ASSERT_EQ(30, count_from(stacks, "fx_leaf fx_caller_a fx_run_callers"));
	ASSERT_EQ(4, count_from(stacks, "fx_leaf fx_caller_b fx_run_callers"));
	ASSERT_EQ(34, stacks.total);
}

TEST(returns_of_300_sleepers)
{
	struct run *run;

	NEED(RETURN);
	run = capture("stackcount -K r:fx_wait_inner");
	fx_release(fx_park(300, 'S'), 300);
	ASSERT_EQ(300, count_from(stacks_of(stop(run)),
				  "fx_wait_inner fx_wait_outer fx_serve"));
}

TEST(too_many_open_calls_are_counted)
{
	struct run *run;
	long shown;

	NEED(RETURN);
	run = capture("stackcount -K --buffer 8K r:fx_wait_inner");
	fx_release(fx_park(300, 'S'), 300);
	shown = stacks_of(stop_lossy(run)).total;
	ASSERT_GT(shown, 0);
	ASSERT_GT(run->lost, 0);
	ASSERT_EQ(300, shown + run->lost);
	ASSERT_MATCH(run->err,
		     format("^stkctl: %ld events lost: .*awaited their return",
			    run->lost));
}

TEST(clones_but_not_cold_parts)
{
	struct run *run = count("--debug fx_cloned", FX_CLONES, 6, 9);
	struct stacks stacks = stacks_of(run);

	ASSERT_MATCH(run->out, "^Tracing 2 functions for ");
	ASSERT_EQ(6, count_from(stacks, "fx_cloned.isra.0 fx_run_clones"));
	ASSERT_EQ(9, count_from(stacks, "fx_cloned.constprop.1 fx_run_clones"));
	ASSERT_EQ(15, stacks.total);
}

TEST(wildcard_leaves_out_cold_parts_and_padding)
{
	struct run *run = count("'*fx_cloned*'", FX_CLONES, 6, 9);

	ASSERT_MATCH(run->out, "^Tracing 2 functions for ");
	ASSERT_EQ(15, stacks_of(run).total);
}

TEST(no_ftrace_site_by_name)
{
	struct run *run;

	NEED(OFFSET);
	run = count("--debug fx_site_absent", FX_SITES, 8, 0);
	ASSERT_EQ(8, count_from(stacks_of(run), "fx_site_absent fx_run_sites"));
	ASSERT_MATCH(run->err, "hooked fx_site_absent .*by kprobe");
}

TEST(no_ftrace_site_under_a_wildcard)
{
	struct run *run;

	SKIP_UNLESS(has_ftrace(), "there is no ftrace");
	run = count("'fx_site_*'", FX_SITES, 8, 0);
	ASSERT_EQ(8, count_from(stacks_of(run), "fx_site_present"));
	ASSERT_EQ(8, run->events);
	ASSERT_MATCH(run->err, "^stkctl: skipped 1 function");
	ASSERT_NO_MATCH(run->err, "fx_site_absent");

	run = count("--debug 'fx_site_*'", FX_SITES, 0, 0);
	ASSERT_MATCH(run->err, "hooked fx_site_present .*by ftrace");
	ASSERT_MATCH(run->err, "skipped fx_site_absent .*: .");
}

TEST(wildcard_gets_kprobes_without_ftrace)
{
	struct run *run;

	SKIP_UNLESS(!has_ftrace(), "there is ftrace");
	run = count("--debug 'fx_site_*'", FX_SITES, 8, 0);
	ASSERT_EQ(8,
		  count_from(stacks_of(run), "fx_site_present fx_run_sites"));
	ASSERT_EQ(8, count_from(stacks_of(run), "fx_site_absent fx_run_sites"));
	ASSERT_EQ(2, count_of(run->err, "by kprobe"));
}

#ifdef __mips__
/* The kernel takes each of these kprobes, and hangs when it is hit. */
TEST(what_mips_cannot_probe_is_refused)
{
	struct run *run = stkctl_try("stackcount -D 1 irq_enter");

	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "irq_enter.*unsafe");
	run = stkctl_try("stackcount -D 1 only_returns");
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "only_returns.*can't step over");
}
#endif

TEST(what_x86_may_emulate_wrongly_is_refused)
{
	int refused = 0;

	NEED(OFFSET);
	SKIP_UNLESS(symbol_address("kprobe_emulate_jcc"),
		    "this is no x86 kernel whose kprobes emulate jumps");
	/* The jumps have two bytes, and a prologue may come before them. */
	for (int offset = 32; offset < 34; offset++) {
		struct run *run = stkctl_try("stackcount -D 1 only_jumps+%d",
					     offset);

		ASSERT_THAT(run->status == 1, "offset %d", offset);
		refused += matches(run->err, "can't step over");
	}
	ASSERT_GT(refused, 0);
}

TEST(real_traffic)
{
	struct run *run;

	NEED_IPV4();
	run = capture("stackcount -K ip_rcv");
	send_packets(250);
	ASSERT_EQ(250, count_from(stacks_of(stop(run)),
				  "ip_rcv .*process_backlog .*net_rx_action"));
	ASSERT_EQ(250, run->events);
}

TEST(real_traffic_agrees_with_a_kprobe_event)
{
	struct run *run;
	long hits;

	SKIP_UNLESS(has_kprobe_events(), "tracefs has no kprobe events");
#ifdef __riscv
	/* The kernel may refuse one on the ftrace site that the function begins with. */
	start_kprobe_event(has_function_graph() ? "ip_rcv+8" : "ip_rcv");
#else
	start_kprobe_event("ip_rcv");
#endif
	run = capture("stackcount -K ip_rcv");
	send_packets(250);
	stop(run);
	hits = stop_kprobe_event();
	ASSERT_GE(hits, 250);
	ASSERT_EQ(hits, stacks_of(run).total);
}

TEST(several_captures_at_once)
{
	struct run *first = capture("stackcount -K fx_leaf");
	struct run *second = capture("stackcount -K fx_leaf");
	struct run *third = capture("stackcount -K fx_caller_a");

	fx(FX_CALLERS, 10, 0);
	stop(first);
	fx(FX_CALLERS, 5, 0);
	ASSERT_EQ(10, stacks_of(first).total);
	ASSERT_EQ(15, stacks_of(stop(second)).total);
	ASSERT_EQ(2, stacks_of(stop(third)).total);
}

TEST(tracefs_is_untouched)
{
	struct run *counts, *graph;
	char *before;

	SKIP_UNLESS(exists(TRACEFS "current_tracer"), "there is no tracefs");
	NEED(TREE);
	before = tracefs_settings();
	counts = capture("stackcount -K fx_leaf r:fx_slow fx_site_absent");
	graph = capture("funcgraph " FX_ONLY " fx_root");
	fx(FX_TREE, 0, 0);
	ASSERT_STREQ(before, tracefs_settings());
	ASSERT_EQ(3, stop(counts)->events);
	ASSERT_EQ(1, stop(graph)->events);
	ASSERT_STREQ(before, tracefs_settings());
}

TEST_HARNESS_MAIN
