// SPDX-License-Identifier: GPL-2.0
/* When a ring or a table is full, or the kernel gives up, shown plus lost equals fired. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "lib/guest.h"
#include "lib/native.h"

#define PATHS 3000
#define PATH_CALLS (2 * PATHS)
#define PAGES 2000
#define NAPS 300

/* It has the smallest buffer, and does not drain it. */
static struct run *stalled(const char *arguments)
{
	struct run *run = send_signal(capture("%s --buffer 4K", arguments),
				      SIGSTOP);

	WAIT_UNTIL(task_state(run->pid) == 'T');
	return run;
}

static struct run *resume(struct run *run)
{
	if (!stop_lossy(send_signal(run, SIGCONT))->lost)
		die("nothing was lost by: %s", run->command);
	return run;
}

static void touch_pages(void)
{
	char *pages = mmap(NULL, PAGES * 4096, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, PAGES * 4096, MADV_NOHUGEPAGE);
	for (int i = 0; i < PAGES; i++)
		pages[i * 4096] = 1;
}

TEST(a_profile_by_an_event)
{
	struct run *summed, *each;

	NEED(ENTRY);
	summed = stalled("profile -K -f -e fx_leaf");
	each = stalled("profile -K -f --each -e fx_leaf");
	fx(FX_WALK_PATHS, PATHS, 0);
	ASSERT_EQ(PATH_CALLS,
		  count_folded(resume(summed)->out, "fx_leaf") + summed->lost);
	ASSERT_EQ(PATH_CALLS,
		  count_folded(resume(each)->out, "fx_leaf") + each->lost);
}

TEST(a_lost_sample_counts_for_its_period)
{
	struct run *run;

	NEED(COUNTER);
	pin(0, 0);
	run = stalled(format(
		"profile -K -f --each -e sw:page-faults --period 10 --tid %d",
		getpid()));
	touch_pages();
	resume(run);
	ASSERT_EQ(0, run->lost % 10);
	ASSERT_EQ(run->events, count_folded(run->out, "."));
	/* The test's own work has a few faults too. */
	ASSERT_GE(run->events + run->lost, PAGES - 10);
	ASSERT_LE(run->events + run->lost, PAGES + 200);
}

TEST(counts)
{
	struct run *whole, *run;

	NEED(ENTRY);
	whole = capture("stat --json 'fx_*:mod:stk_fixture'");
	run = stalled("stat --json 'fx_*:mod:stk_fixture'");
	fx(FX_WALK_PATHS, 100, 0);
	fx(FX_TREE, 0, 0);
	fx(FX_EVENTS, 1, 0);
	fx(FX_INTERRUPT, 1, 0);
	fx(FX_CLONES, 1, 1);
	fx(FX_VALUES, 1, 0);
	stop_lossy(send_signal(run, SIGCONT));
	ASSERT_EQ((long)json_sum(stop(whole)->out, "\"count\",", "count"),
		  (long)json_sum(run->out, "\"count\",", "count") + run->lost);
}

static long sleeps(void)
{
	struct rusage usage;

	MUST(getrusage(RUSAGE_SELF, &usage));
	return usage.ru_nvcsw;
}

/* A process that is asleep before and after, and so is seen by both captures alike. */
static void check_beside_a_large_buffer(struct __test_metadata *_metadata,
					const char *command)
{
	int go[2], done[2];
	struct run *whole, *run;
	pid_t napper;
	char byte;

	MUST(pipe(go));
	MUST(pipe(done));
	napper = MUST(fork());
	if (!napper) {
		MUST(read(go[0], &byte, 1));
		/* On a slow machine, a nap can be over before it has begun. */
		for (long end = sleeps() + NAPS; sleeps() < end;)
			let_pass(1);
		MUST(write(done[1], "", 1));
		pause();
	}
	command = format("%s -o /dev/null -p %d", command, wait_asleep(napper));
	whole = capture("%s", command);
	run = stalled(command);
	MUST(write(go[1], "", 1));
	MUST(read(done[0], &byte, 1));
	wait_asleep(napper);
	resume(run);
	stop(whole);
	kill(napper, SIGKILL);
	ASSERT_GE(whole->events, NAPS);
	ASSERT_EQ(whole->events, run->events + run->lost);
}

TEST(switches)
{
	NEED(SLEEP);
	check_beside_a_large_buffer(_metadata, "sched script");
}

TEST(a_tracepoint)
{
	NEED(TRACEPOINT);
	check_beside_a_large_buffer(_metadata, "trace t:sched:sched_switch");
}

TEST(waits_for_a_lock)
{
	const int waiters = 400;
	struct fx_thread *holder, *threads;
	struct run *run;

	NEED(CONTENTION);
	holder = fx_lock(FX_MUTEX_A, FX_NO_LOCK);
	set_comm("waiter");
	run = stalled("lock --kind mutex --json --comm waiter");
	threads = fx_start(waiters, FX_LOCK, FX_LOCKS(FX_NO_LOCK, FX_MUTEX_A));
	set_comm("overload");
	WAIT_UNTIL(count_of(stkctl("tasks --state D")->out, "fx_take_mutex") ==
		   waiters);
	fx_release(holder, 1);
	fx_join(threads, waiters);
	stop_lossy(send_signal(run, SIGCONT));
	/* Threads that start and end also wait for some of the kernel's own. */
	ASSERT_GE(json_sum(run->out, "fx_take_mutex", "count") + run->lost,
		  waiters);
	ASSERT_LE(json_sum(run->out, "fx_take_mutex", "count"), waiters);
	ASSERT_EQ(run->events,
		  (long)json_sum(run->out, "\"contention\"", "count"));
}

/* Two captures, so that their stacks take far more than half of the time. */
TEST(a_storm_in_softirqs)
{
	const int more = 2000;
	struct run *runs[2];
	long fired = 0;

	NEED(ENTRY);
	SKIP_UNLESS(has_ftrace(), "a kprobe's trap takes longer than a stack");
	pin(0, 0);
	for (int i = 0; i < COUNT_OF(runs); i++)
		runs[i] = capture("stackcount -K -f fx_irq_leaf");
	for (double until = now() + 5; now() < until; fired += 2 + more)
		fx(FX_INTERRUPT, 1, more);
	for (int i = 0; i < COUNT_OF(runs); i++) {
		stop_lossy(runs[i]);
		ASSERT_MATCH(runs[i]->err, "half of a CPU's time");
		ASSERT_EQ(fired, count_folded(runs[i]->out, "fx_irq_leaf") +
					 runs[i]->lost);
	}
}

TEST_HARNESS_MAIN
