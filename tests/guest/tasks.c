// SPDX-License-Identifier: GPL-2.0
/* The task dump says truly what each task is doing, and takes its options. */
#include <sched.h>
#include <sys/klog.h>
#include <sys/stat.h>

#include "lib/guest.h"

#define OFFSET "\\+0x[0-9a-f]+/0x[0-9a-f]+ "
#define WAITING "fx_wait_inner" OFFSET "fx_wait_outer" OFFSET
#define BLOCKED_FOR "^Blocked for [a-z ]*([0-9.]+) s$"
#define SERVING "fx_serve" OFFSET "fx_ioctl" OFFSET

static pid_t idle_child(void)
{
	struct run *run = spawn("exec sleep 1000");
	char *comm = format("/proc/%d/comm", run->pid);

	WAIT_UNTIL(!strcmp(read_file(comm), "sleep\n") &&
		   task_state(run->pid) == 'S');
	return run->pid;
}

TEST(blocked_stacks_are_the_fixtures)
{
	struct fx_thread *light, *heavy;
	struct dump dump;
	struct run *run;

	set_comm("parked");
	light = fx_park(1, 'S');
	heavy = fx_park(1, 'D');
	run = stkctl("tasks");
	dump = dump_of(run);
	ASSERT_EQ('S', task_of(dump, light->tid).state);
	ASSERT_MATCH(task_of(dump, light->tid).frames,
		     "schedule" OFFSET WAITING SERVING);
	ASSERT_MATCH(
		task_of(dump, heavy->tid).header,
		format("^task:parked +state:D +stack:[0-9]+ +pid:%d +tgid:%d +ppid:%d +flags:0x[0-9a-f]{8}$",
		       heavy->tid, getpid(), getppid()));
	ASSERT_MATCH(task_of(dump, heavy->tid).frames, WAITING);
	ASSERT_MATCH(run->out, "^ fx_wait_inner" OFFSET "\\[stk_fixture\\]$");
}

TEST(blocked_stacks_are_those_of_proc)
{
	pid_t tids[] = { fx_park(1, 'S')->tid, fx_park(1, 'D')->tid,
			 idle_child(), getppid(), 1 };
	struct dump dump = dump_of(stkctl("tasks"));

	/* On 32-bit ARM with SMP, the file is empty for any other task. */
	SKIP_UNLESS(*proc_stack(1), "/proc/PID/stack is missing or empty");
	for (int i = 0; i < COUNT_OF(tids); i++) {
		char *ours = task_of(dump, tids[i]).frames;
		char *theirs = proc_stack(tids[i]);
		char *entry = strstr(ours, "ret_fast_syscall+0x0/");
		int extra;

		/* 32-bit ARM's /proc takes this for a return address, and names the code before it. */
		if (entry && *theirs) {
			*entry = '\0';
			theirs = extract(theirs, "^(.* )[^ ]+ $");
		}
#ifdef __mips__
		/* There /proc gives up at a function that can return before it has made its frame. */
		if (strstr(ours, theirs))
			strstr(ours, theirs)[strlen(theirs)] = '\0';
#endif
		extra = strlen(ours) - strlen(theirs);
		/* /proc leaves out the scheduler's frames, the innermost. */
		ASSERT_STRNE("", theirs);
		ASSERT_STREQ(theirs, ours + (extra > 0 ? extra : 0));
	}
}

TEST(kernel_threads_zombies_and_stopped_tasks)
{
	pid_t zombie = idle_child(), stopped = idle_child();
	struct dump dump;

	kill(zombie, SIGKILL);
	kill(stopped, SIGSTOP);
	WAIT_UNTIL(task_state(zombie) == 'Z' && task_state(stopped) == 'T');
	dump = dump_of(stkctl("tasks"));
	ASSERT_EQ('Z', task_of(dump, zombie).state);
	ASSERT_EQ('T', task_of(dump, stopped).state);
	ASSERT_MATCH(task_of(dump, stopped).frames, "signal");
	ASSERT_MATCH(task_of(dump, 2).header, "^task:kthreadd ");
	ASSERT_MATCH(task_of(dump, 2).frames, "kthreadd" OFFSET);
}

/* Keeps CPU 1 busy in the fixture, and leaves CPU 0 to stkctl; or shares the only one. */
static struct fx_thread *occupy_cpu(int threads)
{
	struct fx_thread *busy;

	pin(0, 0);
	busy = fx_start_on(has_two_cpus(), threads, FX_BUSY, 0);
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0) == threads);
	return busy;
}

TEST(running_task_shows_where_it_runs)
{
	struct fx_thread *busy;

	NEED_TWO_CPUS();
	busy = occupy_cpu(1);
	for (int i = 0; i < 5; i++) {
		struct run *run = stkctl("tasks --tid %d", busy->tid);
		struct task task = task_of(dump_of(run), busy->tid);

		ASSERT_EQ('R', task.state);
		ASSERT_MATCH(task.frames, "fx_busy" OFFSET "fx_serve" OFFSET);
		ASSERT_NO_MATCH(task.frames, "stk_");
	}
}

/* One task sleeps, one runs and one waits for a CPU, all in timed calls. */
static void check_timed(struct __test_metadata *_metadata, struct run *timer)
{
	struct fx_thread *busy = occupy_cpu(2), *asleep = fx_park(1, 'S');

	for (int round = 0; round < 3; round++) {
		struct dump dump = dump_of(stkctl("tasks --pid %d", getpid()));
		char *frames = task_of(dump, asleep->tid).frames;

		ASSERT_MATCH(frames, WAITING SERVING);
		ASSERT_NO_MATCH(frames, FOREIGN);
		for (int i = 0; i < 2; i++) {
			frames = task_of(dump, busy[i].tid).frames;
			ASSERT_MATCH(frames, "fx_busy" OFFSET SERVING);
			ASSERT_NO_MATCH(frames, FOREIGN);
		}
	}
	fx_release(asleep, 1);
	fx_release(busy, 2);
	ASSERT_GE(stop(timer)->events, 3);
}

TEST(real_callers_inside_funcgraph)
{
	NEED(TREE);
	check_timed(
		_metadata,
		capture("funcgraph --include fx_busy --include 'fx_wait_*' fx_serve"));
}

TEST(real_callers_inside_return_probes)
{
	NEED(RETURN);
	check_timed(
		_metadata,
		capture("stackcount -K r:fx_busy r:fx_wait_inner r:fx_serve"));
}

TEST(state)
{
	pid_t light = fx_park(1, 'S')->tid, heavy = fx_park(1, 'D')->tid;
	struct dump dump = dump_of(stkctl("tasks --state D,R"));

	ASSERT_EQ(0, times_listed(dump, light));
	ASSERT_EQ(1, times_listed(dump, heavy));
	for (int i = 0; i < dump.n; i++)
		ASSERT_MATCH(dump.at[i].header, " state:[DR] ");
}

TEST(blocked_for)
{
	pid_t old = fx_park(1, 'D')->tid;
	struct run *run;

	let_pass(1500);
	run = stkctl("tasks --pid %d --blocked-for 1s", getpid());
	ASSERT_EQ(1, dump_of(run).n);
	ASSERT_EQ(old, dump_of(run).at[0].tid);
	ASSERT_GE(atof(extract(run->out, BLOCKED_FOR)), 1.4);
	ASSERT_EQ(
		0,
		dump_of(stkctl("tasks --pid %d --blocked-for 1h", getpid())).n);
}

/* The fair class's record of the last slice then holds all of that real-time work. */
TEST(blocked_for_of_a_demoted_task)
{
	const struct sched_param usual = {};
	double asleep, asked, shown;
	struct run *run;
	pid_t child;

	fx(FX_WAITERS, 0, 0);
	child = MUST(fork());
	if (!child) {
		set_urgent(true);
		for (int i = 0; i < 10; i++) {
			fx(FX_TREE, 50000, 0);
			let_pass(1);
		}
		fx(FX_WAIT, true, 0);
		_exit(0);
	}
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0) && task_state(child) == 'D');
	asleep = now();
	MUST(sched_setscheduler(child, SCHED_OTHER, &usual));
	let_pass(150);
	asked = now();
	run = stkctl("tasks --pid %d --blocked-for 100ms", child);
	ASSERT_EQ(1, dump_of(run).n);
	shown = atof(extract(run->out, BLOCKED_FOR));
	ASSERT_GE(shown, asked - asleep - 0.01);

	run = stkctl("watch --when 'blocked_for > 100ms' --count 1 --dir %d",
		     child);
	run = stkctl("report --json %d/*.stk", child);
	ASSERT_GE(json_number(run->out, "blocked_for"), shown - 0.02);
	kill(child, SIGKILL);
}

TEST(blocked_for_starts_again_when_the_task_runs)
{
	pid_t child = idle_child();
	struct dump dump;
	double woken;

	let_pass(3000);
	woken = now();
	kill(child, SIGSTOP);
	WAIT_UNTIL(task_state(child) == 'T');
	dump = dump_of(
		stkctl("tasks --pid %d --state T --blocked-for 2.5s", child));
	SKIP_UNLESS(now() - woken < 2.5, "the guest is too slow to tell");
	ASSERT_EQ(0, dump.n);
}

TEST(filters)
{
	struct fx_thread *threads;

	pin(0, has_two_cpus());
	set_comm("chosen");
	threads = fx_park(3, 'S');
	pin(0, 0);
	set_comm("other");
	ASSERT_EQ(4, dump_of(stkctl("tasks --pid %d", getpid())).n);
	ASSERT_EQ(1, dump_of(stkctl("tasks --tid %d", threads->tid)).n);
	ASSERT_EQ(3, dump_of(stkctl("tasks --comm chosen")).n);
	ASSERT_EQ(has_two_cpus() ? 3 : 4,
		  dump_of(stkctl("tasks --cpu %d --pid %d", has_two_cpus(),
				 getpid()))
			  .n);
}

static pid_t child_in(const char *group)
{
	pid_t child = idle_child();

	mkdir(format(CGROUP "%s", group), 0755);
	write_file(format(CGROUP "%s/cgroup.procs", group),
		   format("%d", child));
	return child;
}

TEST(cgroup_and_those_below_it)
{
	pid_t outer, inner;
	struct dump dump;

	NEED_CGROUP2();
	outer = child_in("dumped");
	inner = child_in("dumped/inner");
	child_in("beside");
	dump = dump_of(stkctl("tasks --cgroup " CGROUP "dumped"));
	ASSERT_EQ(1, times_listed(dump, outer));
	ASSERT_EQ(1, times_listed(dump, inner));
	ASSERT_EQ(2, dump.n);
	dump = dump_of(stkctl("tasks --cgroup dumped/inner"));
	ASSERT_EQ(1, times_listed(dump, inner));
	ASSERT_EQ(1, dump.n);
}

TEST(held_locks)
{
	struct fx_thread *holder;

	NEED(LOCKS);
	set_comm("holder");
	holder = fx_start(1, FX_HOLD, 0);
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0));
	ASSERT_MATCH(
		stkctl("tasks")->out,
		format("^Locks held:\n( .*\n)* holder tid:%d #0: [0-9a-f]+ \\(fx_mutex\\) at fx_hold" OFFSET,
		       holder->tid));
	fx_release(holder, 1);
	ASSERT_NO_MATCH(stkctl("tasks")->out, "fx_mutex");
}

TEST(busy_worker)
{
	struct dump dump;
	struct run *run;
	int found = 0;

	NEED(WORKERS);
	fx(FX_QUEUE_WORK, 0, 0);
	WAIT_UNTIL(fx(FX_WAITERS, 0, 0));
	run = stkctl("tasks");
	dump = dump_of(run);
	for (int i = 0; i < dump.n; i++) {
		if (!strstr(dump.at[i].frames, "fx_work+"))
			continue;
		ASSERT_TRUE(dump.at[i].workqueue);
		ASSERT_MATCH(dump.at[i].workqueue, "^stk_fixture fx_work");
		found++;
	}
	ASSERT_EQ(1, found);
	ASSERT_MATCH(
		run->out,
		"^Busy workers:\n( .*\n)* kworker.* state:D stk_fixture fx_work");
}

TEST(run_queues)
{
	struct fx_thread *busy;
	char *queue;

	NEED_TWO_CPUS();
	set_comm("busy");
	busy = occupy_cpu(2);
	queue = extract(stkctl("tasks")->out, "^cpu#1:\n((.+\n)+)");
	ASSERT_EQ(1, count_of(queue, "\n>"));
	for (int i = 0; i < 2; i++)
		ASSERT_MATCH(
			queue,
			format("^[> ]R busy +%d +120 +[0-9]+ +[0-9.]+ +[-0-9.]+$",
			       busy[i].tid));
	ASSERT_NO_MATCH(stkctl("tasks --state R")->out, "^cpu#");
	ASSERT_MATCH(stkctl("tasks --state Z --sched")->out,
		     "^cpu#0:\n(.+\n)+>R stkctl (.*\n)+.R busy ");
}

TEST(group)
{
	struct fx_thread *many = fx_park(40, 'S');
	char *out, *first;

	fx_park(3, 'D');
	out = stkctl("tasks --group --pid %d", getpid())->out;
	ASSERT_MATCH(out, "^40 tasks:\n(.*\n)+3 tasks:\n(.*\n)+1 task:$");
	ASSERT_EQ(3, count_of(out, "Call Trace:"));
	first = extract(out, "^40 tasks:\n((.+\n)+)");
	for (int i = 0; i < 40; i++)
		ASSERT_MATCH(first, format(" pid:%d ", many[i].tid));
	ASSERT_EQ(1, count_of(first, "fx_wait_inner"));
}

TEST(kernel_log_stays_empty)
{
	enum {
		READ_ALL = 3,
		CLEAR = 5
	};
	char log[4096] = "";

	fx_park(1, 'D');
	MUST(klogctl(CLEAR, NULL, 0));
	ASSERT_GT(dump_of(stkctl("tasks")).n, 10);
	MUST(klogctl(READ_ALL, log, sizeof(log) - 1));
	/* The kernel's remarks on a slow machine and its entropy are not ours. */
	for_each_line(line, log)
		ASSERT_MATCH(
			line,
			"hrtimer: |clocksource|tsc: |random: |sched: |input: ");
}

TEST_HARNESS_MAIN
