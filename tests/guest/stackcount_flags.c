// SPDX-License-Identifier: GPL-2.0
/* stackcount takes BCC's flags and prints BCC's format. */
#include "lib/guest.h"

#define CLOCK_TIME "^[0-9]{2}:[0-9]{2}:[0-9]{2}"
/* The frame by which ioctl() enters the kernel: glibc's on 32-bit ARM, the vDSO's on i386. */
#if defined(__arm__)
#define HELPER_LINE "  __libc_do_syscall\n"
#define HELPER ";__libc_do_syscall"
#elif defined(__i386__)
#define HELPER_LINE "  __kernel_vsyscall\n"
#define HELPER ";__kernel_vsyscall"
#else
#define HELPER_LINE ""
#define HELPER ""
#endif

/* Seven calls from fx_caller_a() and three from fx_caller_b(). */
static struct run *count_leaf(const char *flags)
{
	struct run *run = capture("stackcount -K %s fx_leaf", flags);

	set_comm("counted");
	fx(FX_CALLERS, 7, 3);
	return stop(run);
}

TEST(layout)
{
	struct run *run = count_leaf("");
	struct stacks stacks = stacks_of(run);

	ASSERT_TRUE(starts_with(
		run->out,
		"Tracing 1 functions for \"fx_leaf\"... Hit Ctrl-C to end.\n"));
	ASSERT_MATCH(run->out, "^  fx_leaf\n  fx_caller_b\n");
	ASSERT_MATCH(run->out, "^    7\n\nDetaching\\.\\.\\.$");
	ASSERT_NULL(strchr(run->out, '\033'));
	ASSERT_MATCH(run->err, "^stkctl: 10 events, 0 lost$");
	ASSERT_NULL(stacks.at[0].comm);
}

TEST(ascending_order)
{
	struct run *run = capture("stackcount -K fx_leaf");
	struct stacks stacks;

	fx(FX_WALK_PATHS, 30, 0);
	stacks = stacks_of(stop(run));
	ASSERT_EQ(60, stacks.total);
	for (int i = 1; i < stacks.n; i++)
		ASSERT_THAT(stacks.at[i - 1].count <= stacks.at[i].count,
			    "stack %d", i);
}

TEST(pid)
{
	struct run *run = capture("stackcount -K -p %d fx_leaf", getpid());

	fx(FX_CALLERS, 4, 0);
	succeed(spawn("fxcall 0 50"));
	ASSERT_EQ(4, count_of_pid(stacks_of(stop(run)), getpid()));
	ASSERT_EQ(4, run->events);
}

TEST(cpu)
{
	struct run *run = capture("stackcount -K -c 0 fx_leaf");

	pin(0, 0);
	fx(FX_CALLERS, 4, 0);
	pin(0, 1);
	fx(FX_CALLERS, 0, 9);
	ASSERT_EQ(4, stacks_of(stop(run)).total);
}

TEST(interval_starts_each_count_afresh)
{
	struct run *run = capture("stackcount -K -i 1 fx_caller_a");

	fx(FX_CALLERS, 1, 0);
	WAIT_UNTIL(count_of(peek(run), "\n    1\n") == 1);
	fx(FX_CALLERS, 1, 0);
	WAIT_UNTIL(count_of(peek(run), "\n    1\n") == 2);
	ASSERT_EQ(2, stacks_of(stop(run)).total);
}

TEST(intervals_lose_nothing_under_load)
{
	struct run *run = capture("stackcount -K -i 0.1 fx_root");
	long calls;

	start_load();
	WAIT_UNTIL(count_of(peek(run), "  fx_root\n") >= 8);
	calls = stop_load();
	ASSERT_EQ(calls, stacks_of(stop(run)).total);
}

TEST(duration)
{
	double start = now();
	struct run *run = stkctl("stackcount -K -D 1 fx_leaf");

	ASSERT_GE(now() - start, 1.0);
	ASSERT_EQ(0, run->events);
	ASSERT_MATCH(run->out, "^Detaching");
}

TEST(timestamp)
{
	ASSERT_MATCH(count_leaf("-T")->out, CLOCK_TIME);
}

TEST(offsets)
{
	ASSERT_EQ(7,
		  count_matching(stacks_of(count_leaf("-s")),
				 "^fx_leaf[^ ]* fx_caller_a\\+0x[0-9a-f]+ "));
}

TEST(per_process)
{
	struct run *run = capture("stackcount -K -P fx_leaf");
	struct run *other = spawn("exec fxcall 5 0");
	pid_t other_pid = other->pid;

	set_comm("counted");
	fx(FX_CALLERS, 2, 0);
	succeed(other);
	ASSERT_EQ(2, count_of_pid(stacks_of(stop(run)), getpid()));
	ASSERT_EQ(5, count_of_pid(stacks_of(run), other_pid));
	ASSERT_MATCH(run->out,
		     format("^    counted \\[%d\\]\n    2$", getpid()));
}

TEST(kernel_only)
{
	ASSERT_EQ(7, count_from(stacks_of(count_leaf("-K")),
				"fx_leaf fx_caller_a"));
}

TEST(raw_addresses)
{
	const char *line = "^ +([0-9a-f]{8,16}) +fx_caller_a";
	uint64_t shown = strtoull(extract(count_leaf("-v")->out, line), NULL,
				  16);

	ASSERT_GT(shown, symbol_address("fx_caller_a"));
	ASSERT_LT(shown, symbol_address("fx_caller_a") + 256);
}

TEST(delimiter)
{
	struct run *text, *folded;

	NEED(EVENT_USTACK);
	text = capture("stackcount -d fx_leaf");
	folded = capture("stackcount -d -f fx_leaf");
	set_comm("counted");
	fx(FX_CALLERS, 7, 3);
	ASSERT_MATCH(stop(text)->out,
		     "^    --\n" HELPER_LINE "  ioctl\n(  .*\n)*    7$");
	ASSERT_MATCH(stop(folded)->out,
		     "^counted;.*;ioctl" HELPER ";-;.*;fx_leaf 7$");
}

TEST(folded)
{
	struct run *run = count_leaf("-f");

	ASSERT_MATCH(run->out, "^counted;[^ ]*;fx_caller_a;fx_leaf 7$");
	ASSERT_MATCH(run->out, "^counted;[^ ]*;fx_caller_b;fx_leaf 3$");
	ASSERT_EQ(2, count_of(run->out, "\n"));
}

TEST_HARNESS_MAIN
