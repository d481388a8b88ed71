// SPDX-License-Identifier: GPL-2.0
/* Captures start and end while a real-time thread lets no other run on its CPU. */
#include "lib/guest.h"
#include "lib/native.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#define RT_RUNTIME "/proc/sys/kernel/sched_rt_runtime_us"

#define NEED_NO_OPTIMIZER()       \
	SKIP_UNLESS(has_ftrace(), \
		    "the kernel's optimizer of kprobes can wait for every CPU")

static char *runtime;

/* It has CPU 1, with throttling off, and the caller CPU 0. */
static pid_t start_poller(void)
{
	pid_t pid;

	runtime = read_file(RT_RUNTIME);
	write_file(RT_RUNTIME, "-1");
	pin(0, 0);
	pid = MUST(fork());
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		set_urgent(true);
		pin(0, 1);
		set_comm("poller");
		for (;;)
			;
	}
	WAIT_UNTIL(
		starts_with(read_file(format("/proc/%d/comm", pid)), "poller"));
	return pid;
}

static void end_poller(struct __test_metadata *_metadata, pid_t pid)
{
	MUST(kill(pid, SIGKILL));
	MUST(waitpid(pid, NULL, 0));
	write_file(RT_RUNTIME, runtime);
	/* What had to wait for the poller is undone now. */
	WAIT_UNTIL(!module_references("stk"));
	ASSERT_NO_MATCH(armed_hooks(), "stk_|fx_");
}

TEST(samples)
{
	pid_t poller;

	NEED(CLOCK);
	NEED_NO_OPTIMIZER();
	poller = start_poller();
	ASSERT_NO_MATCH(stkctl("profile -f --cpu 0 -D 0.1")->out, "^poller");
	ASSERT_MATCH(stkctl("profile -K -f -D 0.3")->out, "^poller");
	ASSERT_GT(stkctl("top -K -D 0.3")->events, 0);
	ASSERT_EQ(1, stkctl("watch --when 'usr > 1' --count 1 --dir firings")
			     ->events);
	end_poller(_metadata, poller);
}

/* A real-time kernel leaves the wake-up to a thread on the timer's CPU, unless it is told not to. */
TEST(a_watch_that_began_on_the_cpu_of_the_poller)
{
	struct run *run;
	pid_t poller;

	NEED(CLOCK);
	NEED_NO_OPTIMIZER();
	pin(0, 1);
	run = wait_armed(spawn(
		"exec stkctl watch --when 'usr > 45' --every 1s --count 1 --dir beside"));
	for (pid_t *tid = threads_of(run->pid); *tid; tid++)
		pin(*tid, 0);
	poller = start_poller();
	ASSERT_EQ(1, succeed(run)->events);
	end_poller(_metadata, poller);
}

TEST(hooks)
{
	static const char *const commands[] = {
		"trace t:stk_fixture:fx_item",
		"stackcount -K fx_receive",
		"stat r:fx_receive",
		"funcgraph -m 1 fx_receive",
	};
	pid_t poller;

	NEED(TRACEPOINT);
	NEED(TREE);
	NEED_NO_OPTIMIZER();
	poller = start_poller();
	for (int i = 0; i < COUNT_OF(commands); i++) {
		struct run *run = capture("%s", commands[i]);

		fx(FX_EVENTS, 3, 0);
		ASSERT_THAT(stop(run)->events == 3, "%s", run->err);
		ASSERT_NO_MATCH(read_file(TRACEFS "enabled_functions"), "fx_");
	}
	end_poller(_metadata, poller);
}

TEST_HARNESS_MAIN
