// SPDX-License-Identifier: GPL-2.0
/* lock finds known waits, by the function that asked for the lock. */
#include "lib/guest.h"
#include "lib/native.h"

#define WAITERS 3
#define HELD_MS 300

#define NEED_KIND(run, kind)                                           \
	SKIP_UNLESS(matches((run)->out, "\"seen\":[^]]*\"" kind "\""), \
		    "this kernel does not show waits for a " kind)

static char *row_of(const struct run *run, const char *kind, const char *caller)
{
	return json_lines(
		run->out,
		format("\"kind\":\"%s\",\"caller\":\\{\"function\":\"%s\"",
		       kind, caller));
}

/* Each wait is as long as the lock was held, and no longer than its caller saw. */
static void check_waits(struct __test_metadata *_metadata, enum fx_lock held,
			enum fx_lock wanted, const char *kind,
			const char *caller)
{
	struct run *run = capture("lock --json");
	struct fx_thread *holder = fx_lock(held, FX_NO_LOCK), *waiters[WAITERS];
	double total = 0, longest = 0;
	char *row;

	for (int i = 0; i < WAITERS; i++)
		waiters[i] = fx_lock(FX_NO_LOCK, wanted);
	let_pass(HELD_MS);
	fx_release(holder, 1);
	for (int i = 0; i < WAITERS; i++) {
		fx_join(waiters[i], 1);
		total += waiters[i]->us * 1e3;
		longest = longest > waiters[i]->us * 1e3 ? longest :
							   waiters[i]->us * 1e3;
	}
	check_json_lines(stop_lossy(run)->out);
	row = row_of(run, kind, caller);
	ASSERT_EQ(1, count_of(row, "\n"));
	ASSERT_EQ(WAITERS, (long)json_number(row, "count"));
	ASSERT_GE(json_number(row, "total_ns"), WAITERS * HELD_MS * 1e6);
	ASSERT_LE(json_number(row, "total_ns"), total);
	ASSERT_GE(json_number(row, "max_ns"), json_number(row, "mean_ns"));
	ASSERT_LE(json_number(row, "max_ns"), longest);
	ASSERT_EQ((long long)json_number(row, "total_ns") / WAITERS,
		  (long long)json_number(row, "mean_ns"));
	ASSERT_EQ(run->events,
		  (long)json_sum(run->out, "\"contention\"", "count"));
}

TEST(a_mutex)
{
	NEED(CONTENTION);
	check_waits(_metadata, FX_MUTEX_A, FX_MUTEX_A, "mutex",
		    "fx_take_mutex");
}

TEST(readers_behind_a_writer)
{
	NEED(CONTENTION);
	check_waits(_metadata, FX_WRITE, FX_READ, "rwsem:R", "fx_take_read");
}

TEST(writers_behind_a_reader)
{
	NEED(CONTENTION);
	check_waits(_metadata, FX_READ, FX_WRITE, "rwsem:W", "fx_take_write");
}

/* It has one waiter, of which the kernel's tracepoint would not tell. */
TEST(a_spinlock)
{
	struct run *run;
	double seen = 0;
	char *row;

	NEED(CONTENTION);
	run = capture("lock --json");
	pin(0, 0);
	for (int i = 0; i < 2; i++)
		seen += fx(FX_CONTEND_SPINLOCK, HELD_MS, 0);
	stop_lossy(run);
	ASSERT_MATCH(run->out, has_feature(STK_FEATURE_SPIN_WAITS) ?
				       "\"seen\":[^]]*\"spinlock\"" :
				       "\"unseen\":[^]]*\"spinlock\"");
	NEED_KIND(run, "spinlock");
	row = row_of(run, "spinlock", "fx_take_spinlock");
	ASSERT_EQ(2, (long)json_number(row, "count"));
	ASSERT_MATCH(row, "\"at_least\":true");
	/* An emulator may pause the waiter on its way to the lock. */
	ASSERT_GE(json_number(row, "total_ns"), HELD_MS * 1e6);
	ASSERT_LE(json_number(row, "total_ns"), seen);
}

TEST(a_lock_that_is_free_is_no_wait)
{
	struct run *run;

	NEED(CONTENTION);
	run = capture("lock --json");
	for (int i = 0; i < 100; i++)
		fx(FX_LOCK, FX_LOCKS(FX_NO_LOCK, i % 2 ? FX_MUTEX_A : FX_WRITE),
		   0);
	ASSERT_NO_MATCH(stop_lossy(run)->out, "fx_take");
}

TEST(a_wait_that_outlasts_the_capture)
{
	struct fx_thread *holder, *waiter;
	struct run *run;
	char *out;

	NEED(CONTENTION);
	run = capture("lock --kind mutex -l --stack -p %d -o waits.stk",
		      getpid());
	holder = fx_lock(FX_MUTEX_B, FX_NO_LOCK);
	waiter = fx_lock(FX_NO_LOCK, FX_MUTEX_B);
	let_pass(HELD_MS);
	stop(run);
	fx_release(holder, 1);
	fx_join(waiter, 1);

	out = stkctl("report waits.stk")->out;
	ASSERT_TRUE(starts_with(out, "# Seen: mutex\n"));
	ASSERT_MATCH(
		out,
		"^ +1 .* mutex +fx_take_mutex\\+0x[0-9a-f]+ \\[stk_fixture\\]  [0-9a-f]{8,16}.*\\(1 still waiting\\)\n +fx_take_mutex");
	ASSERT_GE(count_folded(
			  stkctl("report --folded waits.stk")->out,
			  "^lock;.*;fx_run_locks;.*fx_take_mutex;.*mutex_lock"),
		  HELD_MS * 1000);
}

/* One of them is still there at the end, and the other is not. */
TEST(waits_that_began_before_the_start)
{
	struct fx_thread *brief, *lasting, *writer, *sleeper;
	struct run *run;
	char *row;

	NEED(CONTENTION);
	lasting = fx_lock(FX_MUTEX_A, FX_NO_LOCK);
	sleeper = fx_lock(FX_NO_LOCK, FX_MUTEX_A);
	fx_swap_gate();
	brief = fx_lock(FX_READ, FX_NO_LOCK);
	writer = fx_lock(FX_NO_LOCK, FX_WRITE);
	run = capture("lock --json -l --kind mutex,rwsem --tid %d --tid %d",
		      sleeper->tid, writer->tid);
	let_pass(HELD_MS);
	fx_release(brief, 1);
	fx_join(writer, 1);
	stop_lossy(run);
	fx_swap_gate();
	fx_release(lasting, 1);
	fx_join(sleeper, 1);

	row = row_of(run, "mutex", "fx_take_mutex");
	ASSERT_MATCH(row, "\"count\":1,.*\"address\":\"0x.*\"unfinished\":1");
	ASSERT_GE(json_number(row, "total_ns"), HELD_MS * 1e6);
	ASSERT_LE(json_number(row, "total_ns"), sleeper->us * 1e3);

	row = row_of(run, "rwsem:W", "fx_take_write");
	if (feature_of(STK_FEATURE_CONTENTION).needs) {
		ASSERT_STREQ("", row);
		ASSERT_EQ(1, run->lost);
		ASSERT_MATCH(run->err, "began before the start");
		return;
	}
	ASSERT_EQ(0, run->lost);
	ASSERT_EQ(1, (long)json_number(row, "count"));
	ASSERT_NO_MATCH(row, "unfinished");
	ASSERT_GE(json_number(row, "total_ns"), HELD_MS * 1e6);
	ASSERT_LE(json_number(row, "total_ns"), writer->us * 1e3);
}

/* Newer kernels have no tracepoint at the end of this wait. */
TEST(an_early_wait_for_percpu_readers_does_not_outlast_its_end)
{
	struct fx_thread *reader, *writer;
	struct run *run;

	NEED(CONTENTION);
	reader = fx_lock(FX_PERCPU_READ, FX_NO_LOCK);
	writer = fx_lock(FX_NO_LOCK, FX_PERCPU_WRITE);
	/* Before that, it waits for a grace period. */
	WAIT_UNTIL(matches(stkctl("tasks --folded --tid %d", writer->tid)->out,
			   "percpu_down_write;schedule"));
	run = capture("lock --json --tid %d", writer->tid);
	fx_release(reader, 1);
	fx_join(writer, 1);
	stop_lossy(run);
	NEED_KIND(run, "pcpu-sem:W");
	ASSERT_NO_MATCH(run->out, "\"unfinished\":[1-9]");
	ASSERT_EQ(1, run->lost);
}

TEST(a_killed_stkctl_leaves_its_waiters_alone)
{
	struct fx_thread *holder, *waiter;
	struct run *run;

	NEED(CONTENTION);
	run = capture("lock");
	holder = fx_lock(FX_MUTEX_A, FX_NO_LOCK);
	waiter = fx_lock(FX_NO_LOCK, FX_MUTEX_A);
	finish(send_signal(run, SIGKILL));
	unload_module("stk");
	fx_release(holder, 1);
	fx_join(waiter, 1);
	load_module("stk");
	ASSERT_EQ(FX_WOKEN, waiter->result);
}

TEST_HARNESS_MAIN
