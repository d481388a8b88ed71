// SPDX-License-Identifier: GPL-2.0
/* profile --mode on-cpu, by the clock and by counters. */
/* guest-programs: native */
#include "lib/guest.h"
#include "lib/native.h"
#include "lib/pmu.h"

#define WORK NATIVE "work"

/* Of the samples in "work split", each function has its share of the time. */
static void check_split(struct __test_metadata *_metadata, const char *folded,
			const char *told)
{
	static const char *const names[] = { "work_light", "work_medium",
					     "work_heavy" };
	double samples = count_folded(folded, ";work_(light|medium|heavy)"),
	       time = 0;

	for (int i = 0; i < COUNT_OF(names); i++)
		time += value_told(told, names[i]);
	ASSERT_GT(samples, 1000);
	for (int i = 0; i < COUNT_OF(names); i++) {
		double share =
			count_folded(
				folded,
				format("^work;_start;.*;main;split;%s;work_spin",
				       names[i])) /
			samples;
		double truth = value_told(told, names[i]) / time;

		ASSERT_THAT(share > truth - 0.05 && share < truth + 0.05,
			    "%s has %.3f, not %.3f", names[i], share, truth);
	}
}

TEST(shares_match_a_known_split)
{
	struct run *run;

	NEED(EVENT_USTACK);
	run = stkctl("profile -F 997 -f -- " WORK " split");
	ASSERT_EQ(0, run->lost);
	ASSERT_EQ(run->events, count_folded(run->out, "."));
	check_split(_metadata, run->out, run->err);
}

TEST(a_board_records_and_a_desktop_draws)
{
	struct run *run;

	NEED(EVENT_USTACK);
	run = succeed(spawn("stkctl-thin profile -F 997 -o - -- " WORK
			    " split | tee thin.stk | stkctl flame"));
	ASSERT_MATCH(run->out, "<svg.*");
	ASSERT_MATCH(run->out, "work_heavy");
	check_split(_metadata, stkctl("report --folded thin.stk")->out,
		    run->err);
}

TEST(hardware_counter)
{
	struct run *run;

	NEED(EVENT_USTACK);
	run = stkctl_try("profile -e hw:cycles -F 997 -f -- " WORK " split");
	if (run->status) {
		ASSERT_FALSE(can_sample_cycles());
		ASSERT_MATCH(run->err,
			     "hw:cycles.*can't sample it.*needs no hardware");
		SKIP(return, "this machine has no counter of cycles");
	}
	ASSERT_GT(count_folded(run->out, ";main;split;work_heavy;work_spin"),
		  count_folded(run->out, ";main;split;work_light;work_spin"));
}

/* A busy thread has a sample for each period, even if the timer comes late. */
TEST(frequency_and_kernel_stacks)
{
	struct fx_thread *busy;
	struct run *run;
	long samples;

	NEED_TWO_CPUS();
	fx(FX_SET_GATE, 0, 0);
	pin(0, 0);
	busy = fx_start_on(1, 1, FX_BUSY, 0);
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0) == 1);
	run = stkctl("profile -K -f -F 200 -D 2 --cpu 1");
	fx_release(busy, 1);

	samples = count_folded(run->out, ".");
	ASSERT_THAT(samples > 360 && samples <= 420, "%ld samples", samples);
	ASSERT_GT(count_folded(run->out, "ioctl.*;fx_busy"), samples * 8 / 10);
	ASSERT_NO_MATCH(run->out, ";stk_clock|hrtimer_interrupt");
}

/* The kernel's log must stay silent, even if a sample takes longer than that. */
TEST(the_highest_frequency)
{
	pid_t pid = start_ready(NATIVE "known spin");
	struct run *run = stkctl("profile -f -F 10000 -D 1 -p %d", pid);

	ASSERT_GT(run->events, 0);
	ASSERT_EQ(run->events, count_folded(run->out, "^known;"));
}

TEST(a_process_that_never_runs)
{
	pid_t pid = wait_asleep(start_ready(NATIVE "known sleep"));
	struct run *run = stkctl("profile -p %d -D 0.5 --flame empty.svg", pid);

	ASSERT_EQ(0, run->events);
	ASSERT_MATCH(run->err, "no samples");
	ASSERT_MATCH(read_file("empty.svg"), "</svg>");
}

TEST(an_idle_cpu_has_no_samples)
{
	struct run *run = stkctl("profile -K -f -F 500 -D 1");

	ASSERT_EQ(count_folded(run->out, "^swapper.*softirq"),
		  count_folded(run->out, "^swapper"));
}

TEST(page_faults_are_counted_exactly)
{
	NEED(EVENT_USTACK);
	NEED(COUNTER);
	ASSERT_EQ(300,
		  count_folded(stkctl("profile -e sw:page-faults -f -- " WORK
				      " faults")
				       ->out,
			       ";main;faults;work_touch$"));
	ASSERT_EQ(300, count_folded(stkctl("stackcount -f sw:faults -- " WORK
					   " faults")
					    ->out,
				    ";main;faults;work_touch$"));
	/* Each sample stands for its period. */
	ASSERT_EQ(
		300,
		count_folded(
			stkctl("profile -e sw:page-faults --period 10 -f -- taskset 1 " WORK
			       " faults")
				->out,
			";work_touch$"));
}

TEST(context_switches_have_the_stack_that_switched)
{
	struct run *run;

	NEED(EVENT_USTACK);
	NEED(COUNTER);
	run = stkctl("profile -e sw:context-switches -f -- " WORK " naps");
	/* schedule() switches again if a reschedule is due as the task resumes. */
	ASSERT_GE(
		count_folded(
			run->out,
			";work_slumber;.*;do_nanosleep;(__)?schedule(;__schedule)?$"),
		10);
}

/* Stops the threads of @pid, and returns how often they have switched. */
static long switches_until_stopped(pid_t pid)
{
	MUST(kill(pid, SIGSTOP));
	WAIT_UNTIL(task_state(pid) == 'T');
	return switches_of(wait_asleep(pid));
}

TEST(context_switches_are_the_kernels_count)
{
	long before, switches;
	struct run *run;
	pid_t pid;

	NEED(COUNTER);
	pid = start_ready(WORK " crowd");
	before = switches_until_stopped(pid);
	run = capture("profile -K -f -e sw:context-switches -p %d", pid);
	MUST(kill(pid, SIGCONT));
	WAIT_UNTIL(switches_of(pid) > before + 100);
	switches = switches_until_stopped(pid) - before;
	ASSERT_EQ(switches, count_folded(stop(run)->out, "."));
}

TEST(a_function_as_the_event)
{
	struct run *run;

	NEED(ENTRY);
	run = capture("profile -K -f -e fx_leaf");
	fx(FX_CALLERS, 3, 4);
	ASSERT_EQ(3, count_folded(stop(run)->out, ";fx_caller_a;fx_leaf$"));
}

TEST(list_of_counters)
{
	NEED(COUNTER);
	ASSERT_MATCH(stkctl("list 'sw:*'")->out,
		     "^sw:cpu-clock\n(.*\n)*sw:page-faults$");
	ASSERT_MATCH(stkctl_try("profile -e sw:nothing")->err,
		     "no counter matches.*list sw:\\*");
}

TEST(a_returning_cpu_is_sampled)
{
	struct run *clock, *faults;

	NEED(EVENT_USTACK);
	SKIP_UNLESS(can_hotplug(1), "CPU 1 can't go offline");
	set_online(1, false);
	clock = capture("profile -f -F 997 --cpu 1");
	faults = capture("profile -f -e sw:page-faults --cpu 1");
	set_online(1, true);
	set_online(1, false);
	set_online(1, true);
	succeed(spawn("taskset 2 " WORK " naps; taskset 2 " WORK " faults"));
	ASSERT_GT(count_folded(stop_lossy(clock)->out, ";work_spin"), 0);
	ASSERT_EQ(300, count_folded(stop_lossy(faults)->out, ";work_touch$"));
	/* The timer is there before any task, but perf's event only a little later. */
	ASSERT_NO_MATCH(clock->err, "came online");
	ASSERT_MATCH(faults->err, "lost: their CPU .*came online");
}

/* Samples land in hooks, trampolines and timed calls. */
/* ARM's unwinder can't get through ftrace's trampoline, where those samples fall. */
#ifdef __arm__
#define IN_HOOKED_CALL "(ioctl.*;fx_root;|\\[stack cut\\];fx_.*;ftrace_)"
#else
#define IN_HOOKED_CALL "ioctl.*;fx_root;"
#endif

TEST(beside_other_captures)
{
	struct run *trees, *run;

	NEED(TREE);
	NEED_MANY_SAMPLES();
	trees = capture("funcgraph -o /dev/null " FX_ONLY " fx_root");
	start_load();
	run = stkctl("profile -K -f -F 2000 -D 2");
	stop_load();
	stop_lossy(trees);
	ASSERT_EQ(run->events, count_folded(run->out, "."));
	ASSERT_GT(count_folded(run->out, IN_HOOKED_CALL), 0);
}

TEST(text_json_and_merging)
{
	pid_t pid = start_ready(NATIVE "known spin");
	long first, second;

	NEED(EVENT_USTACK);
	first = stkctl("profile -p %d -D 0.5 -o a.stk", pid)->events;
	second = stkctl("profile -p %d -D 0.5 -o b.stk", pid)->events;
	ASSERT_MATCH(
		stkctl("report a.stk")->out,
		format("^  known_spin\n  known_leaf\n(  .*\n)*  _start\n    known \\[%d\\]\n    [0-9]+$",
		       pid));
	ASSERT_GT(check_json_lines(stkctl("report --json a.stk")->out), 0);
	ASSERT_MATCH(stkctl("report --json a.stk")->out,
		     "\"value\":[0-9]+,\"unit\":\"samples\"");
	ASSERT_EQ(first + second,
		  count_folded(stkctl("report --folded a.stk b.stk")->out,
			       "^known;"));
}

TEST(every_command_with_stacks_draws)
{
	pid_t pid = wait_asleep(start_ready(NATIVE "known sleep"));
	struct run *run;

	stkctl("tasks --flame tasks.svg");
	ASSERT_MATCH(read_file("tasks.svg"), "kthreadd");
	stkctl("pstack --flame pstack.html %d", pid);
	ASSERT_MATCH(read_file("pstack.html"), "known_sleep");

	NEED(TREE);
	run = capture("stackcount -K --flame callers.svg fx_leaf");
	fx(FX_CALLERS, 3, 4);
	stop(run);
	ASSERT_MATCH(read_file("callers.svg"), "fx_caller_b");
	run = capture("funcgraph --flame calls.svg " FX_ONLY " fx_root");
	fx(FX_TREE, 1000, 0);
	stop(run);
	ASSERT_MATCH(read_file("calls.svg"), "fx_spin");
}

TEST(report_breaks_a_profile_down)
{
	struct run *run;
	char *out;

	NEED(EVENT_USTACK);
	run = stkctl("profile -F 997 --each -o - -- " WORK " split >each.stk");
	out = stkctl("report --json --by function each.stk")->out;
	check_json_lines(out);
	ASSERT_EQ(run->events, (long)json_sum(out, "\"share\"", "self"));
	ASSERT_MATCH(out,
		     "\"sum\".*\n.*\"function\":\"work_spin\",\"object\":\"" WORK
		     "\"");
	ASSERT_EQ(count_folded(stkctl("report --folded each.stk")->out,
			       ";work_heavy(;|$)"),
		  (long)json_sum(out, "\"work_heavy\"", "total"));
	ASSERT_MATCH(
		stkctl("report --callers each.stk")->out,
		"CALLERS\n.*[0-9]  work_spin\n.*[0-9]    work_heavy\n.*[0-9]      split$");

	/* What perf's own users would do with it. */
	out = stkctl("report --script each.stk")->out;
	ASSERT_EQ(run->events,
		  (long)json_sum(stkctl("report --script --json each.stk")->out,
				 ".", "period"));
	ASSERT_MATCH(
		out,
		"^work +[0-9]+ \\[00.\\] +[1-9][0-9]*\\.[0-9]{6}: +1 cpu-clock:\n\t +[0-9a-f]+ work_spin\\+0x[0-9a-f]+ \\(" WORK
		"\\)$");
	check_split(
		_metadata,
		stkctl("report --script each.stk | stkctl flame --folded")->out,
		run->err);
}

TEST_HARNESS_MAIN
