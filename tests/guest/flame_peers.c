// SPDX-License-Identifier: GPL-2.0
/* flame finds the fixture's known stacks in what perf, bpftrace and sysrq-t print. */
/* guest-packages: linux-perf:amd64 bpftrace:amd64 */
#include "lib/guest.h"

#define PRINTK "/proc/sys/kernel/printk"
#define CALLERS(name) \
	";fx_ioctl;fx_serve;fx_run_callers;fx_caller_" name ";fx_leaf "

TEST(perf_script)
{
	const char *out;
	long total = 0;

	NEED_PEERS();
	write_file("/sys/kernel/tracing/kprobe_events", "p:fx/leaf fx_leaf");
	succeed(spawn("perf record -q -g -e fx:leaf -- fxcall 3 5"));
	succeed(spawn("echo -:fx/leaf >>/sys/kernel/tracing/kprobe_events"));
	succeed(spawn("perf script >text"));
	out = stkctl("flame --folded text")->out;
	/* perf may leave a module's frames in the first sample without names. */
	ASSERT_MATCH(out, "^fxcall;.*" CALLERS("a") "[23]$");
	ASSERT_MATCH(out, "^fxcall;.*" CALLERS("b") "5$");
	for_each_line(line, out)
		total += atol(strrchr(line, ' '));
	ASSERT_EQ(8, total);
}

TEST(bpftrace)
{
	const char *out;

	NEED_PEERS();
	succeed(spawn(
		"bpftrace -e 'kprobe:fx_leaf { @[kstack, comm] = count(); }' -c '/usr/bin/fxcall 3 5' >text"));
	out = stkctl("flame --folded text")->out;
	ASSERT_MATCH(out, "^fxcall;.*" CALLERS("a") "3$");
	ASSERT_MATCH(out, "^fxcall;.*" CALLERS("b") "5$");
	ASSERT_EQ(2, count_of(out, "\n"));
}

TEST(sysrq_t)
{
	char *levels = read_file(PRINTK);
	struct fx_thread *threads;
	const char *out;

	SKIP_UNLESS(exists("/proc/sysrq-trigger"), "this kernel has no sysrq");
	set_comm("parked 1");
	threads = fx_park(3, 'S');
	/* A call trace on the console would fail the run, as a warning still does. */
	write_file(PRINTK, "4 6");
	succeed(spawn(
		"dmesg -c >/dev/null; echo t >/proc/sysrq-trigger; dmesg >text"));
	write_file(PRINTK, levels);
	fx_release(threads, 3);

	out = stkctl("flame --folded text")->out;
	ASSERT_MATCH(out,
		     "^parked 1;.*;fx_wait_outer;fx_wait_inner;.*schedule.* 3$");
	ASSERT_NO_MATCH(out, "[?+]");
}

TEST_HARNESS_MAIN
