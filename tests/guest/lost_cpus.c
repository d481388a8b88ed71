// SPDX-License-Identifier: GPL-2.0
/* What happens on a CPU that is idle, coming up, new or throttled is counted as lost, exactly. */
#include "lib/guest.h"
#include "lib/pmu.h"

#define PRESENT "/sys/module/stk_fixture/parameters/cpu1_present"
#define SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"

static long lost_because(const struct run *run, const char *cause)
{
	return atol(
		extract(run->err,
			format("^stkctl: ([0-9]+) [a-z ]+ lost: .*%s", cause)));
}

/* That function runs with RCU off. Since 6.2 it can't be hooked, nor on arm64. */
TEST(in_deep_idle)
{
	struct run *run;

	NEED(ENTRY);
	SKIP_UNLESS(matches(read_file("/proc/sys/kernel/osrelease"),
			    "^(5\\.10|6\\.1)\\..*-amd64$"),
		    "this kernel's idle loop may have nothing to hook");
	run = capture("stackcount -K -f arch_cpu_idle");
	let_pass(500);
	stop_lossy(run);
	ASSERT_EQ(0, run->events);
	ASSERT_GT(run->lost, 0);
	ASSERT_EQ(run->lost, lost_because(run, "deep idle"));
}

/* A CPU calls that function once, just before it counts as online. */
TEST(on_a_cpu_that_comes_up)
{
	const int times = 3;
	struct run *run, *others;

	NEED(ENTRY);
	SKIP_UNLESS(can_hotplug(1), "CPU 1 can't go offline");
	run = capture("stackcount -K -f notify_cpu_starting");
	others = capture("stackcount -K -f -p %d notify_cpu_starting",
			 getpid());
	for (int i = 0; i < times; i++) {
		set_online(1, false);
		set_online(1, true);
	}
	ASSERT_EQ(0, stop_lossy(run)->events);
	ASSERT_EQ(times, run->lost);
	ASSERT_EQ(times, lost_because(run, "deep idle"));
	/* What the filter would reject is no loss. */
	ASSERT_EQ(0, stop(others)->events);
}

/* A table, a ring and a tree. */
TEST(on_a_cpu_that_is_plugged_in)
{
	static const char *const commands[] = { "stackcount -K", "trace",
						"funcgraph -m1" };
	struct run *runs[COUNT_OF(commands)];
	const int here = 3, there = 5;

	NEED(TREE);
	SKIP_UNLESS(can_hotplug(1), "CPU 1 can't go offline");
	set_online(1, false);
	write_file(PRESENT, "N");
	for (int i = 0; i < COUNT_OF(runs); i++)
		runs[i] = capture("%s fx_leaf", commands[i]);
	write_file(PRESENT, "Y");
	set_online(1, true);
	pin(0, 0);
	fx(FX_CALLERS, here, 0);
	pin(0, 1);
	fx(FX_CALLERS, there, 0);
	for (int i = 0; i < COUNT_OF(runs); i++) {
		ASSERT_THAT(stop_lossy(runs[i])->events == here &&
				    runs[i]->lost == there &&
				    lost_because(runs[i], "plugged in") ==
					    there,
			    "%s", runs[i]->err);
	}
}

/* Only a counter that interrupts is throttled. At the lowest rate, each sample brings a pause. */
TEST(while_a_counter_is_throttled)
{
	char *usual = read_file(SAMPLE_RATE);
	const long period = 100000;
	struct run *run;
	long pauses;

	NEED(COUNTER);
	SKIP_UNLESS(can_sample_cycles(), "this machine has no PMU");
	SKIP_UNLESS(strverscmp(read_file("/proc/sys/kernel/osrelease"), "6.1") >
			    0,
		    "this kernel may let a tick's first sample pass");
	write_file(SAMPLE_RATE, "1");
	run = capture("profile -K -f -e hw:cycles --period %ld", period);
	fx(FX_TREE, 300000, 0);
	stop_lossy(run);
	write_file(SAMPLE_RATE, usual);
	pauses = lost_because(run, "paused the counter");
	ASSERT_EQ(pauses * period, run->events + run->lost - pauses);
}

TEST_HARNESS_MAIN
