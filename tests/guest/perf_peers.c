// SPDX-License-Identifier: GPL-2.0
/* The everyday commands agree with Debian's perf, at the same time and on the same work. */
/* guest-programs: native */
/* guest-packages: linux-perf:amd64 libcapstone4 */
#include <math.h>

#include "lib/guest.h"
#include "lib/native.h"

#define WORK NATIVE "work"

#define ASSERT_LIKE_PERF(ours, theirs, slack)                   \
	ASSERT_THAT(fabs((double)(ours) - (theirs)) <= (slack), \
		    "%f, and perf has %f", (double)(ours), (double)(theirs))

/* perf runs its program once it records. */
static struct run *record(const char *arguments)
{
	struct run *run;

	unlink("perf.data");
	run = spawn(
		"exec perf %s -N -B -m 8M -- sh -c 'echo ready; exec sleep 1000'",
		arguments);
	WAIT_UNTIL(strstr(peek(run), "ready") || has_ended(run));
	return run;
}

static char *ask_peer(struct run *recorder, const char *arguments)
{
	if (recorder)
		finish(send_signal(recorder, SIGINT));
	return succeed(spawn("exec perf %s 2>&1", arguments))->out;
}

TEST(list_and_stat)
{
	char *ours, *theirs;

	NEED_PEERS();
	ASSERT_STREQ(
		succeed(spawn("perf list --raw-dump tracepoint | tr ' ' '\\n' | grep ^sched: | sort | sed s/^/t:/"))
			->out,
		stkctl("list 't:sched:*'")->out);
	ours = stkctl("stat --json -e sw:page-faults,t:syscalls:sys_enter_write,hw:cycles -- dd if=/dev/zero of=/dev/null count=500")
		       ->out;
	theirs = ask_peer(
		NULL,
		"stat -x, -e page-faults,syscalls:sys_enter_write,cycles -- dd if=/dev/zero of=/dev/null count=500");
	ASSERT_EQ(atol(extract(theirs, "^([0-9]+),,syscalls")),
		  (long)json_sum(ours, "sys_enter_write", "count"));
	ASSERT_LIKE_PERF(json_sum(ours, "page-faults", "count"),
			 atol(extract(theirs, "^([0-9]+),,page-faults")), 8);
	ASSERT_EQ(matches(theirs, "not supported>,,cycles"),
		  matches(ours, "not_supported.*hw:cycles"));
}

TEST(kmem)
{
	struct run *recorder, *run;
	char *row, *theirs;

	NEED_PEERS();
	recorder = record("kmem record");
	run = capture("kmem --json");
	pin(0, 0);
	fx(FX_ALLOCATE, 250, FX_BY_KMALLOC);
	pin(0, 1);
	fx(FX_FREE, 250, 0);
	row = json_lines(stop(run)->out, "fx_allocate");
	theirs = ask_peer(recorder, "kmem --caller stat");
	ASSERT_MATCH(
		theirs,
		format("\\| +%.0f/128 +\\| +%.0f/100 +\\| +%.0f \\| +%.0f \\| +21\\.875%%",
		       json_number(row, "allocated"),
		       json_number(row, "requested"), json_number(row, "hits"),
		       json_number(row, "cross_cpu_frees")));
	ASSERT_MATCH(row, "\"fragmentation\":21\\.88");
}

TEST(lock)
{
	struct fx_thread *holder, *waiters[2];
	struct run *recorder, *run;
	char *row, *theirs;

	NEED_PEERS();
	recorder = record("lock record -a");
	run = capture("lock --json");
	holder = fx_lock(FX_MUTEX_A, FX_NO_LOCK);
	for (int i = 0; i < 2; i++)
		waiters[i] = fx_lock(FX_NO_LOCK, FX_MUTEX_A);
	let_pass(200);
	fx_release(holder, 1);
	for (int i = 0; i < 2; i++)
		fx_join(waiters[i], 1);
	row = json_lines(stop_lossy(run)->out, "\"mutex\".*fx_take_mutex");
	theirs = ask_peer(recorder, "lock contention -t");
	ASSERT_EQ(2, (long)json_number(row, "count"));
	ASSERT_LIKE_PERF(json_number(row, "max_ns") / 1e6,
			 atof(extract(theirs,
				      format("^ +1 +([0-9.]+) ms .* %d ",
					     waiters[0]->tid))),
			 20);
}

TEST(sched_latency)
{
	struct run *recorder, *run;
	char *row, *theirs;
	pid_t crowd;

	NEED_PEERS();
	/* perf can leave out the first wait of a new thread. */
	crowd = start_ready(WORK " crowd");
	let_pass(300);
	MUST(kill(crowd, SIGSTOP));
	/* This "perf sched record" takes sched_waking, which its "latency" does not read. */
	recorder = record(
		"record -a -R -c 1 -e sched:sched_switch,sched:sched_wakeup,sched:sched_wakeup_new,sched:sched_stat_runtime");
	run = capture("sched latency --json");
	MUST(kill(crowd, SIGCONT));
	let_pass(2000);
	MUST(kill(crowd, SIGSTOP));
	let_pass(100);
	row = json_lines(stop(run)->out, "^[^[]*\"comm\":\"napper\"");
	theirs = extract(ask_peer(recorder, "sched latency -p"),
			 "^ +(napper:.*)$");
	ASSERT_LIKE_PERF(json_number(row, "switches"),
			 atol(extract(theirs, "ms \\| +([0-9]+) \\|")), 3);
	ASSERT_LIKE_PERF(json_number(row, "worst_ns") / 1e6,
			 atof(extract(theirs, "max: *([0-9.]+) ms")),
			 5 + json_number(row, "worst_ns") / 1e7);
	ASSERT_LIKE_PERF(json_number(row, "run_ns") / 1e6,
			 atof(extract(theirs, "\\| +([0-9.]+) ms")),
			 20 + json_number(row, "run_ns") / 5e6);
}

/* top's list is report's. */
TEST(report_and_annotate)
{
	char *ours, *theirs, *hottest = NULL;

	NEED_PEERS();
	stkctl("profile -F 499 --comm work -o ours.stk --all -- perf record -q -N -B -e cpu-clock -F 503 " WORK
	       " split");
	ours = stkctl("report --json --by function ours.stk")->out;
	theirs = ask_peer(NULL, "report --stdio --sort sym");
	ASSERT_LIKE_PERF(
		json_sum(ours, "work_spin", "self_percent"),
		atof(extract(theirs, "([0-9.]+)% +\\[\\.\\] work_spin")), 8);

	for_each_line(
		line,
		json_lines(stkctl("annotate --json ours.stk work_spin")->out,
			   "\"instruction\""))
		if (!hottest ||
		    json_number(line, "value") > json_number(hottest, "value"))
			hottest = line;
	theirs = ask_peer(NULL, "script -F ip,sym,symoff");
	ASSERT_LIKE_PERF(
		json_number(hottest, "percent"),
		100.0 *
			count_of(theirs,
				 format("work_spin+0x%lx\n",
					(long)json_number(hottest, "offset"))) /
			count_of(theirs, "work_spin+"),
		8);
}

TEST_HARNESS_MAIN
