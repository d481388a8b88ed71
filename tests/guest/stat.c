// SPDX-License-Identifier: GPL-2.0
/* stat counts known events exactly, and says what it can't count. */
/* guest-programs: native */
#include <sys/mman.h>
#include <sys/wait.h>

#include "lib/guest.h"
#include "lib/native.h"
#include "lib/pmu.h"

#define PAGES 200

static long count_for(const char *json, const char *target)
{
	char *rows = json_lines(json, format("\"target\":\"%s\"", target));

	if (!*rows)
		die("no row for %s", target);
	return json_sum(rows, ".", "count");
}

static void *touch_pages(void *unused)
{
	char *pages = mmap(NULL, PAGES * 4096, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, PAGES * 4096, MADV_NOHUGEPAGE);
	for (int i = 0; i < PAGES; i++)
		pages[i * 4096] = 1;
	return NULL;
}

TEST(functions_returns_and_wildcards)
{
	struct run *run;
	char *out;

	NEED(RETURN);
	run = capture(
		"stat -e 'fx_caller_*,fx_leaf' -e r:fx_leaf fx_status 'fx_digit*' fx_branchy+%ld -o counts.stk",
		fx(FX_BRANCH, 2, 0));
	fx(FX_CALLERS, 30, 12);
	fx(FX_BRANCH, 10, 0);
	stop(run);

	out = stkctl("report --json counts.stk")->out;
	check_json_lines(out);
	ASSERT_EQ(42, count_for(out, "fx_leaf"));
	ASSERT_EQ(count_for(out, "fx_leaf"), count_for(out, "r:fx_leaf"));
	ASSERT_EQ(1, count_for(out, "fx_caller_a"));
	ASSERT_EQ(0, count_for(out, "fx_status"));
	ASSERT_EQ(5, count_for(out, "fx_branchy\\+0x[0-9a-f]+"));
	ASSERT_EQ(8, (long)json_number(out, "zeros"));
	ASSERT_EQ(count_for(out, "fx_leaf"),
		  (long)(json_sum(out, "\"fx_leaf\"", "per_second") *
				 json_number(out, "length_ns") / 1e9 +
			 0.5));
	ASSERT_MATCH(stkctl("report counts.stk")->out,
		     "^ +0 +0\\.000  fx_status$");
	ASSERT_EQ(2,
		  count_for(stkctl("report --json counts.stk counts.stk")->out,
			    "fx_caller_a"));
}

TEST(tracepoints_with_intervals_and_a_filter)
{
	struct run *run;

	NEED(TRACEPOINT);
	run = capture("stat --json -i 0.2 't:*:fx_item'");
	fx(FX_EVENTS, 7, 0);
	WAIT_UNTIL(strstr(peek(run), "\"count\":7,"));
	fx(FX_EVENTS, 4, 0);
	ASSERT_EQ(11, count_for(stop(run)->out, "t:.*:fx_item"));
	ASSERT_MATCH(run->out, "\"interval\":2,");
	run = capture("stat --json --filter '$arg1:s32 < 0' fx_receive");
	fx(FX_EVENTS, 7, 0);
	ASSERT_EQ(-FX_FIRST_NUMBER, count_for(stop(run)->out, "fx_receive"));
}

TEST(a_program_in_user_space)
{
	struct run *run;

	NEED(UPROBE);
	run = stkctl("stat --json -e " NATIVE
		     "work:work_touch,sw:page-faults -- " NATIVE "work faults");
	ASSERT_EQ(1, count_for(run->out, NATIVE "work:work_touch"));
	ASSERT_GE(count_for(run->out, "sw:page-faults"), 300);
	ASSERT_LT(count_for(run->out, "sw:page-faults"), 500);
}

/* By perf's counter, and where that can't filter, by the module. */
TEST(faults_of_a_process_and_its_new_threads)
{
	struct run *by_pid, *by_comm;
	pthread_t thread;

	NEED(COUNTER);
	by_comm = capture("stat --json --comm toucher");
	/* Last, since before Linux 5.13 it counts new children too. */
	by_pid = capture("stat --json -e sw:page-faults -p %d", getpid());
	set_comm("toucher");
	pthread_create(&thread, NULL, touch_pages, NULL);
	pthread_join(thread, NULL);
	set_comm("stat");
	ASSERT_GE(count_for(stop(by_pid)->out, "sw:page-faults"), PAGES);
	ASSERT_LT(count_for(by_pid->out, "sw:page-faults"), PAGES + 150);
	ASSERT_GE(count_for(stop(by_comm)->out, "sw:page-faults"), PAGES);
	ASSERT_LT(count_for(by_comm->out, "sw:page-faults"), PAGES + 50);
}

TEST(a_count_with_children_in_it_is_marked)
{
	struct run *run;
	pid_t child;

	NEED(COUNTER);
	run = capture("stat --json -e sw:page-faults -p %d", getpid());
	child = MUST(fork());
	if (!child) {
		touch_pages(NULL);
		_exit(0);
	}
	MUST(waitpid(child, NULL, 0));
	ASSERT_EQ(count_for(stop(run)->out, "sw:page-faults") >= PAGES,
		  matches(run->out, "\"at_most\":true"));
}

TEST(the_usual_counters_need_no_module)
{
	bool has_cycles = open_cycles(0) >= 0;
	struct run *run;

	NEED(COUNTER);
	unload_module("stk");
	run = stkctl_try("stat -D 0.3");
	load_module("stk");
	ASSERT_EQ(0, run->status);
	ASSERT_MATCH(
		run->out,
		"^ +[0-9]{9,10} +[0-9.]+  sw:task-clock  \\(nanoseconds\\)\n +[0-9]+ +[0-9.]+  sw:context-switches$");
	ASSERT_MATCH(run->out, has_cycles ?
				       "^ +[1-9][0-9]* +[0-9.]+  hw:cycles" :
				       "^ +<not supported> +-  hw:cycles$");
	/* No emulator has this one. */
	ASSERT_MATCH(stkctl("stat --json -e hw:LLC-store-misses -- true")->out,
		     "\"count\":null,\"not_supported\":true");
}

static double cycles_a_nanosecond(char **row)
{
	struct run *run = capture(
		"stat --json -e hw:cycles,sw:task-clock --tid %d", getpid());

	fx(FX_TREE, 1000000, 0);
	*row = json_lines(stop(run)->out, "hw:cycles");
	return json_number(*row, "count") /
	       json_sum(run->out, "task-clock", "count");
}

TEST(counters_that_take_turns_are_scaled)
{
	int fd = open_cycles(0);
	double whole, scaled;
	char *row;

	SKIP_UNLESS(fd >= 0, "this machine has no PMU");
	close(fd);
	whole = cycles_a_nanosecond(&row);
	ASSERT_NO_MATCH(row, "scaled");
	for (int i = 0; i < 20; i++)
		MUST(open_cycles(0));
	scaled = cycles_a_nanosecond(&row);
	ASSERT_MATCH(row, "\"scaled\":true");
	ASSERT_LT(json_number(row, "counted_percent"), 70);
	ASSERT_THAT(scaled > 0.7 * whole && scaled < 1.3 * whole, "%f, not %f",
		    scaled, whole);
}

TEST(a_cpu_that_comes_back_is_counted_again)
{
	struct run *run;
	long before;

	NEED(COUNTER);
	SKIP_UNLESS(can_hotplug(1), "CPU 1 can't go offline");
	run = capture("stat --json -e sw:page-faults -c 1 -i 0.1");
	set_online(1, false);
	set_online(1, true);
	WAIT_UNTIL(matches(peek(run), "\"at_least\":true.*\n.*\"period\".*\n"));
	before = count_for(peek(run), "sw:page-faults");
	pin(0, 1);
	touch_pages(NULL);
	ASSERT_GE(count_for(stop(run)->out, "sw:page-faults") - before, PAGES);
	ASSERT_EQ(1, count_of(run->out, "at_least"));
}

TEST_HARNESS_MAIN
