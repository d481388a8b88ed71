// SPDX-License-Identifier: GPL-2.0
/* The task dump copes with 10,000 threads, and with threads that come and go. */
#include <netlink/genl/genl.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include "lib/guest.h"

#define THREADS 10000
/* A kernel stack, a task and a few pages, with room for KASAN. */
#define BYTES_PER_THREAD (96 << 10)
#define PID_LIMIT (1 << 22)

static bool enough_memory(void)
{
	struct sysinfo info;

	MUST(sysinfo(&info));
	return (uint64_t)info.freeram * info.mem_unit / THREADS >
	       BYTES_PER_THREAD;
}

static void check_each_once(struct __test_metadata *_metadata, struct run *run,
			    struct fx_thread *threads, int n)
{
	char *seen = zeroed(PID_LIMIT);
	struct dump dump = dump_of(run);

	for (int i = 0; i < dump.n; i++) {
		ASSERT_THAT(!seen[dump.at[i].tid], "twice: %s",
			    dump.at[i].header);
		seen[dump.at[i].tid] =
			strstr(dump.at[i].frames, " fx_wait_outer+") ? 'w' :
								       '-';
	}
	for (int i = 0; i < n; i++)
		ASSERT_THAT(seen[threads[i].tid] == 'w', "thread %d",
			    threads[i].tid);
}

/* Wakes every millisecond, on the CPU of a dump. The benchmark measures how late. */
static void tick_beside(struct run *run)
{
	set_urgent(true);
	while (!has_ended(run))
		let_pass(1);
	set_urgent(false);
}

TEST(ten_thousand_threads_in_small_batches_beside_a_timer)
{
	struct fx_thread *threads;
	struct reply raw;
	struct run *run;

	SKIP_UNLESS(enough_memory(), "the guest has too little memory");
	/* Old kernels refuse to fork a process with that much unused stack. */
	write_file("/proc/sys/vm/overcommit_memory", "1");
	threads = fx_park(THREADS, 'S');
	pin(0, 0);
	run = spawn("exec stkctl tasks");
	tick_beside(run);
	unpin();
	check_each_once(_metadata, succeed(run), threads, THREADS);

	/*
	 * Between two batches the dump is back in userspace and holds nothing,
	 * so a batch is the most that another task can be held up by.
	 */
	raw = transact(new_request(STK_CMD_TASKS, NLM_F_DUMP));
	ASSERT_EQ(0, raw.error);
	ASSERT_GE(raw.messages, THREADS / 200);
	ASSERT_LE(raw.largest, 32 << 10);
	fx_release(threads, THREADS);
}

TEST(while_threads_come_and_go)
{
	struct fx_thread *stayers = fx_park(200, 'D');

	for (int i = 0; i < 5; i++) {
		struct run *run = spawn("exec stkctl tasks");

		while (!has_ended(run))
			fx_join(fx_start(10, FX_CALLERS, 1), 10);
		check_each_once(_metadata, succeed(run), stayers, 200);
	}
}

TEST_HARNESS_MAIN
