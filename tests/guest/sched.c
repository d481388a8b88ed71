// SPDX-License-Identifier: GPL-2.0
/* sched against threads whose switches and waits are known. */

#include "lib/guest.h"
#include "lib/native.h"

#define ROUNDS 200
#define HOG_MS 300

struct peer {
	pid_t pid;
	int to, from;
};

/*
 * Answers each byte on CPU 1, and has left it when this returns. Its state does not show that:
 * it changes before the switch is counted.
 */
static struct peer start_echo(const char *name)
{
	int there[2], back[2];
	pid_t pid;
	char byte;

	MUST(pipe2(there, O_CLOEXEC));
	MUST(pipe2(back, O_CLOEXEC));
	pid = MUST(fork());
	if (!pid) {
		close(there[1]);
		set_comm(name);
		pin(0, 1);
		while (read(there[0], &byte, 1) == 1 &&
		       write(back[1], &byte, 1) == 1)
			;
		_exit(0);
	}
	MUST(write(there[1], "", 1));
	MUST(read(back[0], &byte, 1));
	return (struct peer){ wait_asleep(pid), there[1], back[0] };
}

static void exchange(struct peer peer, int rounds)
{
	char byte;

	while (rounds--) {
		MUST(write(peer.to, "", 1));
		MUST(read(peer.from, &byte, 1));
	}
	wait_asleep(peer.pid);
}

static char *row_of(const char *json, pid_t tid)
{
	return json_lines(json, format("^[^[]*\"tid\":%d,", tid));
}

/* Wakes @victim on our CPU, and keeps that from it. Returns when the wake-up began. */
static double hog(struct peer victim, double *woken)
{
	double before;

	set_comm("hog");
	pin(0, 1);
	set_urgent(true);
	before = now();
	MUST(write(victim.to, "", 1));
	*woken = now();
	while (now() < *woken + HOG_MS / 1e3)
		;
	return before;
}

TEST(switches_are_the_kernels_count)
{
	struct peer peer;
	struct run *run;
	long before;

	NEED(SLEEP);
	pin(0, 0);
	peer = start_echo("echo");
	before = switches_of(peer.pid);
	run = capture("sched latency --json");
	exchange(peer, ROUNDS);
	/* So that its sums come in two parts. */
	let_pass(1100);
	exchange(peer, ROUNDS);
	check_json_lines(stop(run)->out);
	ASSERT_EQ(switches_of(peer.pid) - before,
		  (long)json_number(row_of(run->out, peer.pid), "switches"));
	ASSERT_EQ(run->events, (long)json_sum(run->out, ".", "switches"));
}

TEST(the_worst_delay_names_who_held_the_cpu)
{
	double before, woken, released, ended;
	struct peer victim;
	struct run *run;
	char *out, *row;
	char byte;

	NEED(SLEEP);
	victim = start_echo("victim");
	run = capture("sched latency -o delays.stk");
	exchange(victim, 10);
	before = hog(victim, &woken);
	released = now();
	set_urgent(false);
	MUST(read(victim.from, &byte, 1));
	ended = now();
	stop(run);

	out = stkctl("report --json delays.stk")->out;
	row = row_of(out, victim.pid);
	ASSERT_GE(json_number(row, "worst_ns"), (released - woken) * 1e9);
	ASSERT_LE(json_number(row, "worst_ns"), (ended - before) * 1e9);
	ASSERT_GE(json_number(row, "worst_start_ns"), before * 1e9);
	ASSERT_LE(json_number(row, "worst_start_ns"), woken * 1e9);
	ASSERT_MATCH(
		row,
		format("\"holders\":\\[\\{\"comm\":\"hog\",\"pid\":%d,\"tid\":%d,\"cpu\":1,",
		       getpid(), getpid()));
	ASSERT_GE(json_number(row, "time_ns"), HOG_MS * 1e6 * 0.9);
	ASSERT_NO_MATCH(row, "unfinished");
	ASSERT_GE(json_number(row_of(out, getpid()), "run_ns"),
		  HOG_MS * 1e6 * 0.9);
	ASSERT_MATCH(
		stkctl("sched latency delays.stk")->out,
		"^victim +[0-9]+ +[0-9]+( +[0-9]+\\.[0-9]+){5}  hog \\[[0-9]+\\] on CPU 1 for [0-9]{6}");
	ASSERT_MATCH(stkctl_try("sched map delays.stk")->err,
		     "has no switches");
}

/* It last ran on a CPU that the filter leaves out. */
TEST(a_wait_that_begins_on_the_filtered_cpu)
{
	struct peer victim;
	struct run *run;
	double woken;

	NEED(SLEEP);
	victim = start_echo("victim");
	pin(victim.pid, 0);
	exchange(victim, 1);
	run = capture("sched latency --json -c 1");
	pin(victim.pid, 1);
	hog(victim, &woken);
	set_urgent(false);
	let_pass(100);
	ASSERT_GE(json_number(row_of(stop(run)->out, victim.pid), "worst_ns"),
		  HOG_MS * 1e6 * 0.9);
}

/* It never runs, and the filter leaves out the one that does. */
TEST(a_thread_that_starves_throughout)
{
	struct fx_thread *busy;
	struct peer victim;
	char *row;

	NEED(SLEEP);
	pin(0, 0);
	victim = start_echo("victim");
	/* The kernel would let it run for a twentieth of each second. */
	SKIP_UNLESS(try_write("/proc/sys/kernel/sched_rt_runtime_us", "-1") &&
			    !exists("/sys/kernel/debug/sched/fair_server"),
		    "this kernel lets no thread starve");
	set_comm("hog");
	set_urgent(true);
	busy = fx_start_on(1, 1, FX_BUSY, 0);
	set_urgent(false);
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0) == 1);
	MUST(write(victim.to, "", 1));
	row = stkctl("sched latency --json -D 0.3 -p %d", victim.pid)->out;
	fx_release(busy, 1);
	write_file("/proc/sys/kernel/sched_rt_runtime_us", "950000");
	ASSERT_MATCH(
		row,
		"\"switches\":0,\"run_ns\":0,\"wait_ns\":300000000,.*\"worst_ns\":300000000,.*\"holders\":\\[\\{\"comm\":\"hog\".*\"unfinished\":true");
}

TEST(script_and_map_have_every_switch)
{
	struct run *live, *recorded;
	double last = 0;
	struct peer peer;
	long count;
	char *out;

	NEED(SLEEP);
	pin(0, 0);
	peer = start_echo("e\033cho");
	count = -switches_of(peer.pid);
	live = capture("sched script --stack -p %d", peer.pid);
	recorded = capture("sched map -o switches.stk");
	exchange(peer, 20);
	stop(live);
	stop(recorded);
	count += switches_of(peer.pid);

	ASSERT_EQ(2 * count, live->events);
	ASSERT_EQ(count, count_of(live->out, format("==> e\\x1bcho:%d [120]\n",
						    peer.pid)));
	ASSERT_MATCH(
		live->out,
		format("-%d +\\[001\\] +[0-9.]+: e.x1bcho:%d \\[120\\] S ==> .*\n( => .*\n)* => (anon_)?pipe_(read|wait)",
		       peer.pid, peer.pid));

	out = stkctl("sched script --json switches.stk")->out;
	ASSERT_EQ(recorded->events, check_json_lines(out));
	ASSERT_EQ(
		count,
		count_of(out,
			 format("\"prev\":{\"comm\":\"e\\u001bcho\",\"pid\":%d,",
				peer.pid)));
	for_each_line(line, out) {
		ASSERT_THAT(json_number(line, "time_ns") >= last,
			    "out of order: %s", line);
		last = json_number(line, "time_ns");
	}
	out = stkctl("report switches.stk")->out;
	ASSERT_EQ(recorded->events, count_of(out, "\n"));
	ASSERT_EQ(
		count,
		count_of(
			out,
			format("*%s",
			       extract(out,
				       format("([A-Z][0-9]+) => e.x1bcho \\[%d\\]$",
					      peer.pid)))));
}

TEST_HARNESS_MAIN
