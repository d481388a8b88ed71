// SPDX-License-Identifier: GPL-2.0
/* Tracepoints as targets, beside tracefs. */
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "lib/guest.h"

#define ITEM "t:stk_fixture:fx_item"

static struct run *items(const char *words)
{
	struct run *run = wait_armed(spawn("exec %s", words));

	fx(FX_EVENTS, 10, 0);
	return stop(run);
}

/* What follows "@event: " on each line. */
static char *texts_of(const char *trace, const char *event)
{
	char *all = strdup(""), *mark = format(": %s: ", event);

	for_each_line(line, trace) {
		char *text = strstr(line, mark),
		     *module = strstr(line, " [stk_fixture]");

		if (module)
			*module = '\0';
		if (text)
			all = format("%s%s\n", all, text + strlen(mark));
	}
	return all;
}

/* False if the kernel's grammar is too old for @filter. */
static bool witness(const char *event, const char *filter)
{
	reset_tracefs();
	if (!try_write(format(TRACEFS "events/%s/filter", event), filter))
		return false;
	write_file(format(TRACEFS "events/%s/enable", event), "1");
	write_file(TRACEFS "trace", "");
	write_file(TRACEFS "tracing_on", "1");
	return true;
}

static char *testimony(const char *event)
{
	write_file(format(TRACEFS "events/%s/enable", event), "0");
	write_file(format(TRACEFS "events/%s/filter", event), "0");
	return texts_of(read_file(TRACEFS "trace"), strchr(event, '/') + 1);
}

TEST(fields_print_and_filter_as_in_tracefs)
{
	static const struct {
		const char *filter;
		int count;
	} cases[] = {
		{ "number != 99", 10 },
		{ "number <= -2 || number >= 5", 4 },
		{ "flags & 2 && !(name == \"beta\")", 4 },
		{ "name ~ \"*mm*\" || fixed != \"fixed\"", 3 },
	};

	NEED(TRACEPOINT);
	for (int i = 0; i < COUNT_OF(cases); i++) {
		bool is_known = witness("stk_fixture/fx_item", cases[i].filter);
		char *ours, *theirs;

		ASSERT_THAT(is_known || i, "tracefs takes no filter");
		ours = texts_of(items(format("stkctl trace --filter '%s' " ITEM,
					     cases[i].filter))
					->out,
				"fx_item");
		ASSERT_THAT(count_of(ours, "\n") == cases[i].count, "%s", ours);
		if (!is_known)
			continue;
		theirs = testimony("stk_fixture/fx_item");
		ASSERT_THAT(!strcmp(ours, theirs), "%s\nand not\n%s", ours,
			    theirs);
	}
}

TEST(the_kernels_own)
{
	char *filter = format("prev_pid == %d && prev_state != 0", getpid()),
	     *ours;
	struct run *run;

	NEED(TRACEPOINT);
	ASSERT_TRUE(witness("sched/sched_switch", filter));
	run = capture("trace --filter '%s' t:sched:sched_switch", filter);
	for (int i = 0; i < 5; i++)
		let_pass(10);
	ours = texts_of(stop(run)->out, "sched_switch");
	ASSERT_GE(count_of(ours, "\n"), 5);
	ASSERT_NE(NULL, strstr(testimony("sched/sched_switch"), ours));
}

/* In JSON, only a hit that was printed by its format has a text. */
TEST(common_formats_pass_the_checks)
{
	static const char *const events[] = {
		"sched:sched_wakeup",	  "sched:sched_switch",
		"kmem:kmalloc",		  "kmem:kfree",
		"net:net_dev_queue",	  "net:net_dev_start_xmit",
		"raw_syscalls:sys_enter", "irq:softirq_entry",
	};
	char *targets = strdup(""), *out;
	struct run *run;

	NEED(TRACEPOINT);
	/* Old kernels lack some. */
	for (int i = 0; i < COUNT_OF(events); i++)
		if (!stkctl_try("list t:%s", events[i])->status)
			targets = format("%s t:%s", targets, events[i]);
	run = capture("trace -o common.stk -p %d%s", getpid(), targets);
	send_packets(5);
	let_pass(10);
	stop_lossy(run);
	out = stkctl("report --json common.stk")->out;
	ASSERT_MATCH(out, "net_dev_queue\",\"text\":\"dev=lo ");
	for (int i = 0; i < COUNT_OF(events); i++)
		ASSERT_NO_MATCH(out, format("%s\",\"fields\"", events[i]));
}

/* This one counts nanoseconds, which perf would take for so many events. */
TEST(each_hit_is_one_event)
{
	struct run *run;

	NEED(TRACEPOINT);
	run = capture("trace -p %d t:sched:sched_stat_runtime", getpid());
	let_pass(10);
	ASSERT_MATCH(stop(run)->out,
		     "sched_stat_runtime: comm=.* runtime=[0-9]+ \\[ns\\]");
	ASSERT_LT(run->events, 10000);
	ASSERT_NO_MATCH(run->out, "count=");
}

TEST(values_and_json)
{
	char *out;

	NEED(TRACEPOINT);
	out = items("stkctl trace --json --arg 'pair[1]' --filter 'pair[1] == 98' t:fx_item")
		      ->out;
	ASSERT_EQ(1, check_json_lines(out));
	ASSERT_MATCH(
		out,
		"\"event\":\"" ITEM
		"\",\"text\":\"number=-2 flags=TWO .*\"fields\":\\{\"number\":-2,\"flags\":2,"
		"\"fixed\":\"fixed\",\"pair\":\"01006200\",\"name\":\"beta\",.*\"values\":\\{\"pair\\[1\\]\":98\\}");
}

TEST(stacks_start_at_the_tracepoint)
{
	NEED(TRACEPOINT);
	ASSERT_EQ(
		3,
		count_from(
			stacks_of(items(
				"stkctl stackcount -K --filter 'number < 0' " ITEM)),
			"fx_receive fx_run_events fx_serve"));
	ASSERT_MATCH(items("stkctl profile -K -f -e " ITEM)->out,
		     ";fx_run_events;fx_receive 10$");
	ASSERT_EQ(1,
		  count_of(items("stkctl trace --stack-if 'number == 1' " ITEM)
				   ->out,
			   " => fx_receive\n => fx_run_events\n"));
}

TEST(thin_build_and_no_tracefs)
{
	struct run *run;

	NEED(TRACEPOINT);
	MUST(unshare(CLONE_NEWNS));
	MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	umount2("/sys/kernel/tracing", MNT_DETACH);
	umount2("/sys/kernel/debug", MNT_DETACH);
	ASSERT_FALSE(exists(TRACEFS "available_events"));
	run = items("stkctl-thin trace --filter 'name == beta' " ITEM);
	ASSERT_MATCH(
		run->out,
		": fx_item: number=-2 flags=2 fixed=fixed pair=01006200 name=beta function=0x");
	items("stkctl-thin trace -o thin.stk " ITEM);
	ASSERT_MATCH(
		stkctl("report thin.stk")->out,
		": fx_item: number=-1 flags=ODD\\|TWO .* function=fx_leaf$");
	ASSERT_NO_MATCH(read_file("/proc/mounts"), "tracefs");
}

TEST(wildcards_and_lists)
{
	struct run *run;

	NEED(TRACEPOINT);
	ASSERT_MATCH(stkctl("list 't:sched:*'")->out, "^t:sched:sched_switch$");
	run = stkctl(
		"trace --filter 'child_pid > 0' 't:sched:sched_process_*' -- sh -c '/bin/true; :'");
	ASSERT_MATCH(run->out, "sched_process_fork: ");
	ASSERT_MATCH(run->err, "skipped [0-9]+ ");

	run = stkctl_try("trace --filter 'nmber == 1' " ITEM);
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "no field 'nmber'; it has number, flags,");
	ASSERT_MATCH(stkctl_try("trace t:no:such")->err,
		     "no tracepoint matches");
}

/* They fire in every context, and inside our own handlers. */
TEST(many_at_once_and_kill_9)
{
	char *settings = tracefs_settings();
	struct run *run;

	NEED(TRACEPOINT);
	run = capture(
		"trace -o all.stk --stack 't:irq:*' 't:timer:hrtimer_*' 't:sched:sched_w*' 't:kmem:k*' 't:*:sched_switch'");
	send_packets(5);
	stop_lossy(run);
	ASSERT_EQ(run->events,
		  check_json_lines(stkctl("report --json all.stk")->out));

	finish(send_signal(capture("trace " ITEM), SIGKILL));
	WAIT_UNTIL(!module_references("stk"));
	ASSERT_STREQ(settings, tracefs_settings());
}

TEST(a_bpf_program_that_hides_events_is_named)
{
	const struct bpf_insn return_0[] = { { .code = BPF_ALU64 | BPF_MOV },
					     { .code = BPF_JMP | BPF_EXIT } };
	struct perf_event_attr event = { .type = PERF_TYPE_TRACEPOINT,
					 .size = sizeof(event) };
	static union bpf_attr load = { .prog_type = BPF_PROG_TYPE_TRACEPOINT,
				       .insn_cnt = 2 };
	int program, fd;
	struct run *run;

	NEED(TRACEPOINT);
	load.insns = (uintptr_t)return_0;
	load.license = (uintptr_t)"GPL";
	program = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	SKIP_UNLESS(program >= 0, "this kernel has no BPF for tracepoints");
	event.config = atol(read_file(TRACEFS "events/stk_fixture/fx_item/id"));
	fd = MUST(syscall(SYS_perf_event_open, &event, 0, -1, -1,
			  PERF_FLAG_FD_CLOEXEC));
	MUST(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program));
	run = items("stkctl trace " ITEM);
	close(fd);
	ASSERT_EQ(0, run->events);
	ASSERT_MATCH(run->err, "fx_item are a lower bound: a BPF program");
}

TEST_HARNESS_MAIN
