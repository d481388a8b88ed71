// SPDX-License-Identifier: GPL-2.0
/* profile --mode off-cpu and --mode wall. */
/* guest-programs: native */
#include <sys/stat.h>

#include "lib/guest.h"
#include "lib/native.h"

#define WORK NATIVE "work"
#ifdef __arm__
/* In old kernels, schedule() ends in a tail call. */
#define IN_SCHEDULE "(;schedule)?;__schedule(;__switch_to)?"
#else
#define IN_SCHEDULE ";schedule;__schedule(;__switch_to)?"
#endif

#define has_wakers() exists(TRACEFS "events/sched/sched_waking")
#define NEED_WAKERS() \
	SKIP_UNLESS(has_wakers(), "this kernel has no sched_waking")

#define NEED_BOTH_STACKS()          \
	do {                        \
		NEED(SLEEP);        \
		NEED(EVENT_USTACK); \
	} while (0)

/* A sleep lasts as long as was asked for, and no longer than the program saw. */
TEST(sleeps_by_their_stack)
{
	struct run *run;
	long doze, slumber;

	NEED_BOTH_STACKS();
	run = stkctl("profile --mode off-cpu -f -- " WORK " naps");
	doze = count_folded(
		run->out,
		";main;naps;work_doze;usleep;.*;do_nanosleep" IN_SCHEDULE "$");
	slumber = count_folded(
		run->out,
		";main;naps;work_slumber;usleep;.*;do_nanosleep" IN_SCHEDULE
		"$");
	ASSERT_EQ(0, run->lost);
	ASSERT_GE(doze, 200000 * 0.8);
	ASSERT_LE(doze, value_told(run->err, "work_doze"));
	ASSERT_GE(slumber, 1000000 * 0.95);
	ASSERT_LE(slumber, value_told(run->err, "work_slumber"));
	ASSERT_NO_MATCH(run->out, "work_spin|;stk_|traceiter");
}

TEST(a_sleep_across_the_whole_window)
{
	pid_t pid;

	NEED_BOTH_STACKS();
	pid = wait_asleep(start_ready(NATIVE "known threads 2"));
	ASSERT_EQ(3 * 700000,
		  count_folded(
			  stkctl("profile --mode off-cpu -f -p %d -D 0.7", pid)
				  ->out,
			  ";known_leaf;known_sleep;.*pause.*" IN_SCHEDULE "$"));
}

TEST(sleeps_across_one_edge)
{
	double armed, woken[2], parked[2], begun, stopping, ended;
	struct fx_thread *early, *late;
	struct run *run;
	long time;

	NEED(SLEEP);
	early = fx_park(1, 'D');
	let_pass(500);
	begun = now();
	run = capture("profile --mode off-cpu -K -t -f -p %d", getpid());
	armed = now();
	let_pass(500);
	woken[0] = now();
	fx_release(early, 1);
	woken[1] = now();
	let_pass(500);
	parked[0] = now();
	late = fx_park(1, 'S');
	parked[1] = now();
	let_pass(500);
	stopping = now();
	stop(run);
	ended = now();
	fx_release(late, 1);

	time = count_folded(run->out,
			    format("^[^;]*/%d;.*;fx_wait_inner;", early->tid));
	ASSERT_GE(time, (woken[0] - armed) * 1e6);
	ASSERT_LE(time, (woken[1] - begun) * 1e6);
	time = count_folded(run->out,
			    format("^[^;]*/%d;.*;fx_wait_inner;", late->tid));
	ASSERT_GE(time, (stopping - parked[1]) * 1e6);
	ASSERT_LE(time, (ended - parked[0]) * 1e6);
}

TEST(waiting_for_a_cpu_is_not_sleep)
{
	pid_t pid;
	char *out;

	NEED(SLEEP);
	pid = start_ready(WORK " crowd");
	let_pass(1000);
	out = stkctl("profile --mode off-cpu -K -f -p %d -D 1", pid)->out;
	ASSERT_LT(count_folded(out, "^rival"), 50000);
	ASSERT_GT(count_folded(out, "^napper;"), 0);
}

TEST(wakers)
{
	struct run *run;

	NEED_BOTH_STACKS();
	NEED_WAKERS();
	run = stkctl("profile --mode off-cpu --waker -o waker.stk -- " WORK
		     " relay");
	ASSERT_EQ(0, run->lost);
	run = stkctl("report --folded waker.stk");
	ASSERT_GT(
		count_folded(
			run->out,
			"^work;.*;work_receive;.*;--;.*try_to_wake_up;.*pipe_write;.*;work_send;work_sender;.*;sender$"),
		800000);
	ASSERT_GT(
		count_folded(
			run->out,
			"^sender;.*;work_slumber;.*;--;.*hrtimer_wakeup;.*;\\[interrupt\\]$"),
		800000);
	ASSERT_MATCH(stkctl("report waker.stk")->out,
		     "^    woken by\n(  .*\n)*  work_send\n");
	ASSERT_GT(check_json_lines(stkctl("report --json waker.stk")->out), 1);
}

/* The waker is another process, and maps its library after its first wake-up. */
TEST(a_waker_outside_the_filter)
{
	struct run *reader, *run;

	NEED_BOTH_STACKS();
	NEED_WAKERS();
	mkfifo("bytes", 0600);
	reader = spawn("exec cat 0<>bytes");
	wait_asleep(reader->pid);
	run = capture("profile --mode off-cpu --waker -f -p %d", reader->pid);
	succeed(spawn(WORK " plug >bytes"));
	ASSERT_GT(
		count_folded(
			stop(run)->out,
			";--;.*;work_say;plug_a_inner;plug_run;.*;main;.*;work$"),
		0);
}

TEST(each_thread_adds_up_to_the_window)
{
	static const char *const names[] = { "work", "rival-a", "rival-b",
					     "napper" };
	struct run *run;
	pid_t pid;

	NEED_BOTH_STACKS();
	pid = start_ready(WORK " crowd");
	let_pass(1000);
	run = stkctl("profile --mode wall -f -p %d -D 3", pid);
	ASSERT_EQ(0, run->lost);
	for (int i = 0; i < COUNT_OF(names); i++)
		ASSERT_NEAR(count_folded(run->out, format("^%s;", names[i])),
			    3000000, 0.001);

	ASSERT_EQ(3000000, count_folded(run->out,
					"^work;\\[asleep\\];.*;crowd;.*pause"));
	ASSERT_GT(count_folded(run->out, "^napper;\\[asleep\\];.*;work_doze;"),
		  0);
	ASSERT_GT(count_folded(run->out,
			       "^napper;\\[waiting for a CPU\\];.*;work_doze;"),
		  0);
	/* One CPU runs one thread at a time. */
	ASSERT_LE(count_folded(run->out, "^[^;]*;\\[running\\];"), 3003000);
	ASSERT_GT(
		count_folded(run->out,
			     "^rival-a;\\[running\\];.*;work_thread;work_spin"),
		500000);
	ASSERT_GT(
		count_folded(
			run->out,
			"^rival-a;\\[waiting for a CPU\\];.*;work_thread;work_spin"),
		1000000);
}

static void *live_a_while(void *life)
{
	double born = now();

	set_comm("mortal");
	let_pass(600);
	*(double *)life = now() - born;
	return NULL;
}

TEST(a_thread_that_is_born_and_dies)
{
	double life, around;
	pthread_t thread;
	struct run *run;
	long time;

	NEED(SLEEP);
	run = capture("profile --mode wall -K -t -f -p %d", getpid());
	around = now();
	pthread_create(&thread, NULL, live_a_while, &life);
	pthread_join(thread, NULL);
	around = now() - around;
	let_pass(600);
	stop(run);

	time = count_folded(run->out,
			    format("/%s;",
				   extract(run->out, "^mortal/([0-9]+);")));
	ASSERT_GE(time, life * 1e6 - 100);
	/* It is joined a little before its end. */
	ASSERT_LE(time, around * 1e6 + 300000);
}

/* Their stacks are many times the table, at the start and at the end. */
TEST(many_sleepers_and_a_small_table)
{
	struct fx_thread *threads;
	struct run *run;

	NEED(SLEEP);
	set_comm("sleeper");
	threads = fx_park(300, 'D');
	set_comm("profile_sleep");
	run = stkctl(
		"profile --mode off-cpu -K -t -f --buffer 128K -p %d -D 0.5",
		getpid());
	ASSERT_EQ(0, run->lost);
	ASSERT_EQ(300 * 500000, count_folded(run->out, ";fx_wait_inner;"));

	run = stkctl(
		"profile --mode off-cpu -K -f --buffer 16K --comm sleeper -D 0.5");
	ASSERT_MATCH(run->err, "too many threads");
	ASSERT_EQ(300, run->events + run->lost);
	ASSERT_EQ(run->events * 500000,
		  count_folded(run->out, ";fx_wait_inner;"));
	fx_release(threads, 300);
}

TEST(the_whole_system_under_load)
{
	struct run *run;

	NEED_BOTH_STACKS();
	start_load();
	run = capture("profile --mode wall -t -f -D 3 %s",
		      has_wakers() ? "--waker" : "");
	succeed(spawn("for i in 1 2 3 4 5 6 7 8; do ls / | wc -l; done"));
	succeed(run);
	stop_load();
	ASSERT_EQ(0, run->lost);
	ASSERT_NEAR(count_folded(run->out, "^[^;]*/1;"), 3000000, 0.001);
	ASSERT_NEAR(count_folded(run->out, format("^[^;]*/%d;", getpid())),
		    3000000, 0.001);
	ASSERT_NO_MATCH(run->out, "stack lost|^swapper");
}

TEST(a_cpu_goes_and_comes)
{
	struct run *run;
	pid_t pid;

	NEED(SLEEP);
	SKIP_UNLESS(can_hotplug(1), "CPU 1 can't go offline");
	pid = start_ready(NATIVE "known spin");
	pin(pid, 1);
	run = capture("profile --mode wall -K -f -D 4");
	set_online(1, false);
	set_online(1, true);
	ASSERT_NEAR(count_folded(succeed(run)->out, "^known;"), 4000000, 0.001);
}

TEST(kill_9_leaves_nothing)
{
	char *before = armed_hooks();

	NEED(SLEEP);
	finish(send_signal(capture("profile --mode wall %s",
				   has_wakers() ? "--waker" : ""),
			   SIGKILL));
	WAIT_UNTIL(!strcmp(before, armed_hooks()));
}

TEST_HARNESS_MAIN
