// SPDX-License-Identifier: GPL-2.0
/* What a kernel without hooks gets from samples. The answers must hold on every other kernel too. */
/* guest-programs: native */
/* guest-parts: stkctl-full */
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#include "lib/guest.h"
#include "lib/native.h"

/* The system call that the C library's pause() makes. */
#ifdef __NR_pause
#define PAUSE "pause"
#else
#define PAUSE "ppoll"
#endif

#define WORK NATIVE "work"
#define NEED_WORK()               \
	SKIP_UNLESS(exists(WORK), \
		    "the programs are not built for this architecture")

/* As on a board, the thin build records, and the full one unwinds. */
static struct run *record(const char *arguments)
{
	return succeed(spawn("stkctl-thin %s", arguments));
}

static struct run *unwind(const char *arguments)
{
	return succeed(spawn("stkctl-full report %s", arguments));
}

static bool has_tracepoints(void)
{
	return has_feature(STK_FEATURE_SLEEP);
}

TEST(cpu_time_by_user_stack)
{
	long heavy, all;
	struct run *run;
	char *out;

	NEED_WORK();
	NEED(SAMPLE_USTACK);
	run = record("profile -o cpu.stk -- " WORK " split");
	out = unwind("--folded cpu.stk")->out;
	heavy = count_folded(
		out, "^work;_+start;.*;main;split;work_heavy;work_spin");
	all = count_folded(out, ";main;split;work_[a-z]+;work_spin");
	ASSERT_GT(all, 200);
	ASSERT_NEAR(100 * heavy / all, 60, 0.2);
	ASSERT_MATCH(run->err, " 0 lost");
}

TEST(a_library_that_takes_the_place_of_another)
{
	char *out;

	NEED_WORK();
	NEED(SAMPLE_USTACK);
	record("profile -o swap.stk -- " WORK " swap");
	out = unwind("--folded swap.stk")->out;
	ASSERT_GT(count_folded(out, ";swap;plug_run;plug_a_inner;work_in_a;"),
		  5);
	ASSERT_GT(count_folded(out, ";swap;plug_run;plug_b_inner;work_in_b;"),
		  5);
	ASSERT_NO_MATCH(out, "plug_a_inner;work_in_b|plug_b_inner;work_in_a");
}

TEST(a_program_with_its_orphans_and_no_one_else)
{
	char *out;

	NEED_WORK();
	start_ready(WORK " crowd");
	out = record("profile -K --folded -- sh -c '(setsid " WORK
		     " split >/dev/null &); sleep 2'")
		      ->out;
	ASSERT_GT(count_folded(out, "^work[; ]"), 20);
	ASSERT_NO_MATCH(out, "^rival|^napper");
}

TEST(orphans_are_reaped)
{
	ASSERT_NO_MATCH(
		record("profile -K -o orphans.stk -- sh -c '(sleep 0.1 &); (sleep 0.1 &); sleep 1.5; cat /proc/[0-9]*/stat'")
			->out,
		"\\(sleep\\) Z [^1]");
}

TEST(sleeps_by_their_stack)
{
	struct run *run;
	char *out;

	NEED_WORK();
	NEED(SAMPLE_USTACK);
	run = record("profile --mode wall -o naps.stk -- sh -c '" WORK
		     " naps >&2'");
	out = unwind("--folded naps.stk")->out;
	ASSERT_NEAR(
		count_folded(
			out,
			"^work;\\[asleep\\];.*;main;naps;work_slumber;usleep;.*;do_nanosleep;"),
		value_told(run->err, "work_slumber"), 0.2);
	ASSERT_NEAR(
		count_folded(
			out,
			"^work;\\[asleep\\];.*;main;naps;work_doze;usleep;.*;do_nanosleep;"),
		value_told(run->err, "work_doze"), 0.6);
	ASSERT_NO_MATCH(out, "\\[asleep\\];.*work_spin");
}

TEST(the_phases_of_a_thread_add_up)
{
	pid_t pid;
	char *out;

	NEED_WORK();
	pid = start_ready(WORK " crowd");
	let_pass(500);
	out = record(format("profile --mode wall -K --folded -p %d -D 3", pid))
		      ->out;
	ASSERT_EQ(3000000, count_folded(out, "^work;\\[asleep\\];.*" PAUSE));
	ASSERT_NEAR(count_folded(out, "^rival-a;"), 3000000, 0.02);
	ASSERT_NEAR(count_folded(out, "^napper;"), 3000000, 0.02);
	ASSERT_GT(count_folded(out, "^rival-a;\\[running\\]"), 900000);
	ASSERT_GT(count_folded(out, "^rival-a;\\[waiting for a CPU\\]"),
		  1200000);
	ASSERT_EQ(0, count_folded(out, "^rival-a;\\[asleep\\]"));
	ASSERT_GT(count_folded(out, "^napper;\\[asleep\\];.*do_nanosleep"),
		  1000000);

	out = record(format("profile --mode off-cpu -K --folded -p %d -D 1",
			    pid))
		      ->out;
	ASSERT_EQ(1000000, count_folded(out, "^work;.*" PAUSE));
	ASSERT_EQ(0, count_folded(out, "^rival"));
}

/* Each lives for a few ticks, and they run one after the other. */
TEST(short_lives_add_up_to_no_more_than_the_capture)
{
	struct run *loop;
	long time;

	loop = spawn(
		"while :; do awk 'BEGIN { for (; i < 2000; i++); }'; done");
	time = count_folded(
		record("profile --mode wall -K --folded -F 20 --comm awk -D 4")
			->out,
		"^awk;");
	finish(send_signal(loop, SIGKILL));
	ASSERT_GT(time, has_tracepoints() ? 2000000 : 1000000);
	ASSERT_LT(time, 4400000);
}

TEST(the_resolution_is_stated_and_recorded)
{
	struct timespec tick;
	struct run *runs[2];

	MUST(clock_getres(CLOCK_MONOTONIC, &tick));
	runs[0] = record("profile --mode wall -K -F 2000 -D 0.5 -o coarse.stk");
	runs[1] = record("report coarse.stk");
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(
			tick.tv_nsec > 1,
			matches(runs[i]->err,
				format("resolution %.1f ms: without high-resolution",
				       tick.tv_nsec / 1e6)));
		ASSERT_EQ(
			!has_tracepoints(),
			matches(runs[i]->err,
				"resolution [0-9.]+ ms, at worst [0-9.]+ ms: .*sleepers"));
	}
	ASSERT_MATCH(runs[0]->err,
		     format("the clock at %ld Hz",
			    tick.tv_nsec > 500000 ? 1000000000 / tick.tv_nsec :
						    2000));
}

TEST(wakers_name_what_they_need)
{
	struct run *run;

	SKIP_UNLESS(!has_tracepoints(), "this kernel has tracepoints");
	run = stkctl_try("profile --mode off-cpu --waker -K -D 0.1");
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "needs CONFIG_TRACEPOINTS");
}

TEST(the_module_fits_a_board)
{
	struct stat module;

	SKIP_UNLESS(total_memory() <= 64 << 20 &&
			    !has_feature(STK_FEATURE_ENTRY),
		    "the limits are for a board without hooks");
	MUST(stat("/lib/modules/stk.ko", &module));
	ASSERT_LE(module.st_size, 128 << 10);
	ASSERT_LE(atol(read_file("/sys/module/stk/coresize")), 128 << 10);
}

TEST(pstack)
{
	pid_t pid;

	NEED_WORK();
	pid = wait_asleep(start_ready(NATIVE "known threads 2"));
	record(format("pstack -o threads.stk %d", pid));
	ASSERT_MATCH(thread_names(unwind("threads.stk")->out, pid),
		     KNOWN_PATH "main ");
}

TEST_HARNESS_MAIN
