// SPDX-License-Identifier: GPL-2.0
/* The target "mem:": who writes a variable, on any CPU. */
#define NO_SHORTCUTS
#include "lib/driver.h"

#define COUNTER "mem:drv_count:mod:stk_driver"

#define NEED_VARIABLES()                                           \
	SKIP_UNLESS(symbol_address("jiffies") || has_full_build(), \
		    "neither kallsyms nor the thin stkctl has variables")

/* arm64 repeats a hit if an interrupt comes in it, and says so. */
static bool is_count(long count, long truth, const struct run *run)
{
	return count == truth || (count > truth && count <= 2 * truth &&
				  strstr(run->err, "upper bound"));
}

TEST(every_write_has_its_stack)
{
	struct run *stacks, *events;
	int cpus = sysconf(_SC_NPROCESSORS_ONLN);

	NEED(WATCHPOINT);
	NEED_VARIABLES();
	driver_unload();
	driver_load();
	stacks = capture("stackcount -K -f mem:drv_count");
	for (int cpu = 0; cpu < cpus; cpu++) {
		pin(0, cpu);
		driver_call(COUNT, 5);
	}
	ASSERT_TRUE(is_count(stop(stacks)->events, 5 * cpus, stacks));
	ASSERT_MATCH(stacks->out, format(";drv_call;drv_write;drv_bump %ld$",
					 stacks->events));

	events = capture("trace mem:drv_count");
	driver_call(COUNT, 1);
	ASSERT_MATCH(
		stop(events)->out,
		format(" mem:drv_count <-drv_bump\\+0x[0-9a-f]+ (new=0x%x|old=0x%x)$",
		       5 * cpus + 1, 5 * cpus));
}

TEST(reads_count_only_if_asked_for)
{
	struct run *run;

	NEED(WATCHPOINT);
	NEED_VARIABLES();
	driver_load();
	run = capture("stat mem:drv_count/1:rw");
	driver_call(COUNT, 3);
	ASSERT_TRUE(is_count(stop(run)->events, 6, run));
	ASSERT_MATCH(run->out, "mem:drv_count/1:rw");
}

TEST(it_follows_its_module)
{
	struct run *run;

	NEED(WATCHPOINT);
	NEED(PATTERN);
	driver_unload();
	run = capture("stackcount -K " COUNTER);
	for (int i = 0; i < 2; i++) {
		driver_load();
		driver_call(COUNT, 2);
		driver_unload();
	}
	ASSERT_TRUE(is_count(stop(run)->events, 4, run));
}

TEST(it_fires_a_watch)
{
	struct run *run;

	NEED(WATCHPOINT);
	NEED_VARIABLES();
	driver_load();
	run = capture("watch --on mem:drv_count --dir /tmp/written");
	driver_call(COUNT, 1);
	WAIT_UNTIL(*finish(spawn("ls /tmp/written/*.stk"))->out);
	stop_lossy(run);
	ASSERT_MATCH(stkctl("report /tmp/written/*.stk")->out, "drv_bump");
}

TEST(what_can_not_be_watched_is_refused)
{
	const char *many = "";

	if (!has_feature(STK_FEATURE_WATCHPOINT)) {
		ASSERT_MATCH(stkctl_try("trace mem:jiffies")->err,
			     "CONFIG_HAVE_HW_BREAKPOINT");
		return;
	}
	NEED_VARIABLES();
	driver_load();
	for (int i = 0; i < 17; i++)
		many = format("%s mem:drv_device+%d/1", many, i);
	ASSERT_MATCH(stkctl_try("trace %s", many)->err, "too few watchpoints");
	ASSERT_MATCH(stkctl_try("trace mem:drv_device+1/4")->err, "multiple");
	ASSERT_MATCH(stkctl_try("trace mem:0x1000")->err,
		     "address of the kernel");
	ASSERT_MATCH(stkctl_try("trace mem:runqueues")->err,
		     symbol_address("runqueues") ? "per CPU" : "no variable");
	ASSERT_MATCH(stkctl_try("trace mem:drv_nothing")->err, "no variable");
}

TEST_HARNESS_MAIN
