// SPDX-License-Identifier: GPL-2.0
/* watch: what fires it, what a firing holds, and what becomes of the files. */
#include "lib/guest.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>

#define ALWAYS "--when 'sys >= 0'"
#define watch_with(program, options)                                         \
	wait_armed(spawn("exec " program " watch " options " --dir /tmp/%d", \
			 getpid()))
#define watch(options) watch_with("stkctl", options)
#define report(options) stkctl("report " options " /tmp/%d/*.stk", getpid())

static glob_t files(const char *pattern)
{
	glob_t found = {};

	glob(format("/tmp/%d/%s", getpid(), pattern), 0, NULL, &found);
	return found;
}

/* On both CPUs: a busy host loses their ticks, but not the idle time of another. */
static void burst(int ms)
{
	struct fx_thread *other;

	set_comm("culprit");
	pin(0, 0);
	other = fx_start_on(has_two_cpus(), 1, FX_TREE, ms * 1000);
	fx(FX_TREE, ms * 1000, 0);
	fx_join(other, 1);
	unpin();
	set_comm("watch");
}

/*
 * Returns the recording. A stopped stkctl allows one firing, and other load, such as that of its
 * own start, may have taken it before the burst.
 */
static char *catch_a_burst(void)
{
	for (int tries = 0; tries < 5; tries++) {
		struct run *run = watch_with(
			"stkctl-thin",
			"--when 'sys > 65 && usr < 30' --before 500ms --cooldown 0");
		double start;
		glob_t found;
		char *last;

		let_pass(700);
		pause_run(run);
		start = now();
		burst(300);
		let_pass(1500);
		send_signal(run, SIGINT);
		send_signal(run, SIGCONT);
		succeed(run);
		found = files("*");
		if (!found.gl_pathc)
			die("the watch did not fire");
		last = found.gl_pathv[found.gl_pathc - 1];
		/* By then the burst has had some samples. */
		if (json_number(stkctl("report --json %s", last)->out,
				"time_ns") > (start + 0.03) * 1e9)
			return last;
		MUST(unlink(last));
	}
	die("the watch always fired before the burst");
}

TEST(a_burst_is_caught_while_stkctl_is_stopped)
{
	char *text = catch_a_burst(), *json;

	json = stkctl("report --json %s", text)->out;
	ASSERT_MATCH(stkctl("report --folded %s", text)->out,
		     "^culprit;.*;fx_root;fx_slow;fx_spin");
	stkctl("report --flame flame.svg %s", text);
	ASSERT_MATCH(read_file("flame.svg"), "fx_spin");
	text = stkctl("report %s", text)->out;
	ASSERT_MATCH(text, "^Fired at 20.* UTC when sys > 65 && usr < 30$");
	ASSERT_MATCH(text, "^  usr .*%  sys [0-9]{2,3}\\...%");
	ASSERT_MATCH(text, "^Hottest stacks.*\n.*%  culprit \\[");
	ASSERT_MATCH(text, "^Tasks, dumped from .* ms after the firing");
	/* The dump is the module's own, from while stkctl could not run. */
	ASSERT_MATCH(text, "^task:stkctl-thin +state:T");

	check_json_lines(json);
	ASSERT_GT(json_number(json, "sys"), 65);
	ASSERT_LE(json_number(json, "sys"), 100);
	ASSERT_EQ(500000000, (long)json_number(json, "before_ns"));
}

/* Without preemption, no RCU grace period ends during the spin. */
TEST(a_firing_is_saved_while_a_cpu_is_stuck)
{
	struct fx_thread *stuck;
	struct run *run;

	NEED_TWO_CPUS();
	pin(0, 0);
	run = watch("--when 'sys > 40' --every 300ms --count 1");
	stuck = fx_start_on(1, 1, FX_TREE, 5000000);
	WAIT_UNTIL(files("*").gl_pathc);
	ASSERT_EQ('R', task_state(stuck->tid));
	fx_join(stuck, 1);
	succeed(run);
}

/* The kernel counts such a stretch as one tick. */
TEST(time_with_interrupts_off_is_not_taken_for_idle)
{
	struct run *run;

	NEED_TWO_CPUS();
	pin(0, 0);
	run = watch("--when 'sys > 30' --every 300ms --count 1 --duration 5");
	fx_join(fx_start_on(1, 1, FX_IRQS_OFF, 1000), 1);
	ASSERT_EQ(1, succeed(run)->events);
	ASSERT_MATCH(report("")->out, "^Over the last .* s, estimated");
	ASSERT_MATCH(report("--json")->out, "\"estimated\":true");
}

/* The other CPU is idle, with its tick stopped, and that counts too. */
TEST(one_cpu_of_two_in_user_space)
{
	struct run *run;
	pid_t child;
	char *json;

	NEED_TWO_CPUS();
	run = watch(
		"--when 'usr > 20.5 && sys < 10 && idle > 30' --every 300ms --count 1");
	child = MUST(fork());
	if (!child) {
		set_comm("spinner");
		alarm(PATIENCE);
		for (;;)
			;
	}
	succeed(run);
	MUST(kill(child, SIGKILL));
	json = report("--json")->out;
	ASSERT_GT(json_number(json, "usr"), 20.5);
	ASSERT_GE(json_number(json, "window_ns"), 300e6);
	ASSERT_MATCH(json, "\"samples\":[0-9]+,\"comm\":\"spinner\"");
	ASSERT_NO_MATCH(json, "\"blocked_for\"");
}

TEST(a_quiet_machine_never_fires)
{
	struct run *run = watch(
		"--when 'sys > 30 || usr > 30 || iowait > 30 || blocked_for > 5s || runnable > 50 || load > 500' --every 500ms --duration 2");

	/* Waiting by polling would be load. */
	let_pass(2000);
	succeed(run);
	ASSERT_EQ(0, run->events);
	ASSERT_EQ(0, files("*").gl_pathc);
}

/* Idle kernel threads have slept since the boot, and must not fire it. */
TEST(a_hang_is_caught_among_many_threads)
{
	struct fx_thread *asleep = fx_park(300, 'S'), *hung;
	struct run *run =
		watch("--when 'blocked_for > 1s && blocked >= 2' --count 1");
	char *json;

	hung = fx_start(2, FX_WAIT, 1);
	succeed(run);
	fx_release(asleep, 300);
	fx_join(hung, 2);

	json = report("--json")->out;
	ASSERT_GE(json_number(json, "blocked_for"), 1);
	ASSERT_GE(json_number(json, "blocked"), 2);
	ASSERT_LT(json_number(json, "blocked"), 10);
	json = report("")->out;
	ASSERT_MATCH(strstr(json, "In state D"),
		     format("^task:.* state:D .* pid:%d ", hung->tid));
	ASSERT_LT(strstr(json, "fx_wait_inner"), strstr(json, "Running or"));
	ASSERT_MATCH(json, "^300 tasks:$");
}

TEST(runnable_counts_threads_that_wait_for_a_cpu)
{
	struct fx_thread *busy;
	struct run *run;

	fx(FX_SET_GATE, 0, 0);
	run = watch("--when 'runnable >= 8' --count 1");
	pin(0, 0);
	busy = fx_start_on(has_two_cpus(), 8, FX_BUSY, 0);
	succeed(run);
	fx_release(busy, 8);
	ASSERT_GE(json_number(report("--json")->out, "runnable"), 8);
}

TEST(the_ring_keeps_the_latest_and_says_that_it_was_small)
{
	struct run *run;
	char *folded;

	NEED(ENTRY);
	/* No sample can hit this function, so one that has it is the event. */
	run = watch("--on fx_hardirq --buffer 4K --before 1m --count 1");
	pin(0, has_two_cpus());
	set_comm("early");
	fx(FX_TREE, 50000, 0);
	set_comm("culprit");
	for (int i = 0; i < 150; i++)
		fx(FX_TREE, 11000, 0);
	fx(FX_INTERRUPT, 1, 0);
	set_comm("late");
	fx(FX_TREE, 50000, 0);
	succeed(run);

	folded = report("--folded")->out;
	ASSERT_MATCH(folded, "^culprit;.*fx_spin");
	ASSERT_NO_MATCH(folded, "^(early|late);|fx_hardirq");
	ASSERT_MATCH(report("")->out, "less than --before.*larger --buffer");
}

TEST(an_event_that_passes_the_filter)
{
	struct run *run;
	char *text;

	NEED(ENTRY);
	run = watch(
		"--on fx_status --filter '$arg1:s32 == 7' --arg '$arg1:s32' --cooldown 1h");
	set_comm("rejected");
	fx(FX_STATUS, 6, 0);
	set_comm("first");
	fx(FX_STATUS, 7, 0);
	WAIT_UNTIL(files("*").gl_pathc);
	set_comm("cooling");
	fx(FX_STATUS, 7, 0);
	ASSERT_EQ(1, stop(run)->events);

	text = report("")->out;
	ASSERT_MATCH(text, "^Fired at .* on fx_status if \\$arg1:s32 == 7$");
	ASSERT_MATCH(text,
		     format("first-%d .*: fx_status.* <-.*=7$", getpid()));
	ASSERT_EQ(1, count_of(text, ": fx_status "));
	ASSERT_MATCH(text, "^ => fx_serve");
	check_json_lines(report("--json")->out);
}

TEST(a_tracepoint_with_its_fields)
{
	struct run *run;

	NEED(TRACEPOINT);
	run = watch(
		"--on t:task:task_rename --filter 'newcomm == \"wanted\"' --count 1");
	set_comm("other");
	set_comm("wanted");
	succeed(run);
	ASSERT_MATCH(report("")->out,
		     "task_rename: .*oldcomm=other newcomm=wanted");
}

TEST(a_slow_call)
{
	struct run *run;
	char *text;

	NEED(TREE);
	run = watch("--on fx_dispatch --slower-than 390ms " FX_ONLY
		    " --count 1");
	fx(FX_DISPATCH, 20, 10);
	succeed(run);
	text = report("")->out;
	ASSERT_MATCH(text, "on fx_dispatch slower than 390.000 ms$");
	ASSERT_MATCH(text, "\\|  fx_dispatch .*\\{\n.*\\|    fx_rare ");
	ASSERT_NO_MATCH(text, "\\| .*fx_common|Tracing");
}

TEST(cooldown_and_count_hold)
{
	struct run *run = succeed(watch(ALWAYS " --cooldown 400ms --count 3"));
	glob_t found = files("*");
	double last = 0;

	ASSERT_EQ(3, found.gl_pathc);
	ASSERT_EQ(3, run->events);
	for (int i = 0; i < 3; i++) {
		const char *path = found.gl_pathv[i];
		double time = json_number(stkctl("report --json %s", path)->out,
					  "time_ns");
		struct stat status;

		MUST(stat(path, &status));
		ASSERT_THAT((status.st_mode & 07777) == 0600, "%s", path);
		ASSERT_MATCH(path,
			     "/watch-20[0-9]{6}-[0-9]{6}\\.[0-9]{3}Z\\.stk$");
		ASSERT_THAT(strstr(run->out, path), "%s is not told", path);
		ASSERT_THAT(time >= last + 400e6, "%f after %f", time, last);
		last = time;
	}
	ASSERT_EQ(3, count_of(report("")->out, "Fired at"));
}

TEST(max_size_removes_only_its_own_oldest)
{
	char *dir = format("/tmp/%d", getpid());
	struct run *run;

	succeed(spawn(
		"mkdir %s && cd %s && for name in other.stk "
		"watch-2001010%s-000000.000Z.stk watch-2001010%s-000000.000Z.stk; "
		"do head -c 600000 /dev/zero >$name; done",
		dir, dir, "1", "2"));
	succeed(watch(ALWAYS " --count 1 --max-size 1M"));
	ASSERT_EQ(3, files("*").gl_pathc);
	ASSERT_EQ(0, files("watch-20010101*").gl_pathc);
	ASSERT_EQ(1, files("watch-20010102*").gl_pathc);

	run = watch(ALWAYS " --max-size 1K --strict");
	WAIT_UNTIL(strstr(peek_errors(run), "more than --max-size"));
	ASSERT_EQ(3, finish(send_signal(run, SIGTERM))->status);
	ASSERT_EQ(3, files("*").gl_pathc);
}

TEST(pruning_spares_the_new_file_and_drafts_in_use)
{
	char *dir = format("/tmp/%d", getpid());
	static const char *const drafts[] = { ".watch-killed.draft",
					      ".watch-in_use.draft",
					      ".watch-config" };
	char *fixed = format("%s/watch-20010101-000000.000Z.stk", dir);
	const struct timespec long_ago[2] = { { 1, 0 }, { 1, 0 } };
	struct run *run;

	succeed(spawn(
		"mkdir %s && cd %s && for year in 2001 9999; do "
		"head -c 1048576 /dev/zero >watch-${year}0101-000000.000Z.stk; done",
		dir, dir));
	/* A mount point can't be removed. */
	MUST(mount(fixed, fixed, NULL, MS_BIND, NULL));
	for (int i = 0; i < COUNT_OF(drafts); i++) {
		int fd = MUST(open(format("%s/%s", dir, drafts[i]),
				   O_CREAT | O_WRONLY | O_CLOEXEC, 0600));

		MUST(futimens(fd, long_ago));
		if (i == 1)
			MUST(flock(fd, LOCK_EX));
	}
	run = succeed(watch(ALWAYS " --count 1 --max-size 1M"));
	MUST(umount(fixed));
	ASSERT_MATCH(run->err, "cannot remove .*watch-2001");
	ASSERT_EQ(2, files("*").gl_pathc);
	ASSERT_EQ(0, files("watch-9999*").gl_pathc);
	ASSERT_EQ(0, files(".watch-killed*").gl_pathc);
	ASSERT_EQ(2, files(".watch-*").gl_pathc);
}

TEST(a_stalled_reader_does_not_stop_the_watch)
{
	static const char page[4096];
	struct run *run;
	int fd;

	MUST(mkfifo("stalled", 0600));
	fd = MUST(open("stalled", O_RDWR | O_NONBLOCK | O_CLOEXEC));
	while (write(fd, page, sizeof(page)) > 0)
		;
	run = succeed(watch(ALWAYS " --cooldown 0 --count 2 >stalled"));
	ASSERT_EQ(2, files("*").gl_pathc);
	ASSERT_MATCH(run->err, "2 lines not printed");
}

/* A walk takes three pieces, and each window must still fire only once. */
TEST(a_long_walk_tests_each_window_once)
{
	struct fx_thread *asleep = fx_park(300, 'S');
	double last = 0;
	glob_t found;

	succeed(watch(
		"--when 'runnable >= 0' --every 1s --cooldown 0 --count 3"));
	fx_release(asleep, 300);
	found = files("*");
	for (int i = 0; i < 3; i++) {
		char *json = stkctl("report --json %s", found.gl_pathv[i])->out;
		double time = json_number(json, "time_ns");

		ASSERT_THAT(time >= last + 500e6, "%f after %f", time, last);
		last = time;
	}
}

TEST(a_full_disk_is_reported_and_watching_goes_on)
{
	char *dir = format("/tmp/%d", getpid());
	struct run *run;

	MUST(mkdir(dir, 0700));
	MUST(mount("full", dir, "tmpfs", 0, "size=512k"));
	succeed(spawn("head -c 520000 /dev/zero >%s/filler", dir));
	run = watch(ALWAYS " --cooldown 200ms --count 1");
	WAIT_UNTIL(count_of(peek_errors(run), "No space left") >= 2);
	ASSERT_EQ(1, files("*").gl_pathc);
	MUST(unlink(format("%s/filler", dir)));
	succeed(run);
	ASSERT_EQ(1, run->events);
	ASSERT_GE(run->lost, 2);
	ASSERT_EQ(0, files(".w*").gl_pathc);
	ASSERT_NO_MATCH(report("")->err, "cut off");
	MUST(umount(dir));
}

TEST(cpus_come_and_go_and_stkctl_is_killed)
{
	struct run *run;

	SKIP_UNLESS(can_hotplug(1), "this kernel can't take a CPU offline");
	pin(0, 1);
	run = watch("--when 'runnable >= 0' --cooldown 300ms");
	for (int i = 0; i < 2; i++) {
		size_t count;

		set_online(1, i);
		count = files("*").gl_pathc;
		WAIT_UNTIL(files("*").gl_pathc > count + 1);
	}
	finish(send_signal(run, SIGKILL));
	WAIT_UNTIL(!module_references("stk"));

	run = report("--json");
	ASSERT_NO_MATCH(run->err, "cut off");
	for_each_line(line, run->out) {
		static const char *const uses[] = { "usr",   "sys",
						    "irq",   "softirq",
						    "steal", "iowait",
						    "idle" };
		double sum = 0;

		if (!strstr(line, "\"firing\""))
			continue;
		for (int i = 0; i < COUNT_OF(uses); i++)
			sum += json_number(line, uses[i]);
		ASSERT_THAT(sum > 99.9 && sum < 100.1, "%s", line);
	}
}

TEST(wrong_usage)
{
	static const char *const cases[][2] = {
		{ "--dir d", "either --when" },
		{ "--when 'sys > 1'", "--dir" },
		{ "--dir d --when 'sis > 1'", "sis" },
		{ "--dir d --when 'sys > 1' --every 1ms", "from 10ms" },
		{ "--dir d --when 'sys > 1' --slower-than 1",
		  "goes with --on" },
	};

	for (int i = 0; i < COUNT_OF(cases); i++) {
		struct run *run = stkctl_try("watch %s", cases[i][0]);

		ASSERT_THAT(run->status == 2, "status %d", run->status);
		ASSERT_MATCH(run->err, cases[i][1]);
	}
	ASSERT_FALSE(exists("d"));
	ASSERT_EQ(1, stkctl_try("watch " ALWAYS " --dir /proc")->status);
}

static struct nl_msg *with_trigger(struct nl_msg *request, uint64_t every)
{
	struct nlattr *nest = nla_nest_start(request,
					     STK_A_TRIGGER | NLA_F_NESTED);

	nla_put_u64(request, STK_TRIGGER_A_COOLDOWN, 0);
	if (every)
		nla_put_u64(request, STK_TRIGGER_A_EVERY, every);
	nla_nest_end(request, nest);
	return request;
}

static struct nl_msg *pulling(uint32_t sink, int fd)
{
	struct nl_msg *request = capture_request(sink, STK_MIN_BUFFER);

	nla_put_u32(request, STK_A_PULLS, fd);
	return request;
}

TEST(the_module_refuses_what_does_not_fit)
{
	struct nl_msg *history = capture_request(STK_SINK_HISTORY, 4096);
	int fd = open_capture(with_trigger(history, 0));
	int ring = open_capture(pulling(STK_SINK_RING, fd));
	struct nl_msg *wrong[] = {
		capture_request(STK_SINK_HISTORY, 4096),
		with_trigger(capture_request(STK_SINK_RING, 4096), 0),
		with_trigger(capture_request(STK_SINK_HISTORY, 4096), 1),
		with_trigger(pulling(STK_SINK_HISTORY, fd), 0),
		pulling(STK_SINK_TABLE, fd),
		pulling(STK_SINK_RING, ring),
		pulling(STK_SINK_RING, STDIN_FILENO),
		fd_request(STK_CMD_REARM, ring),
	};
	char byte;

	for (int i = 0; i < COUNT_OF(wrong); i++)
		ASSERT_THAT(transact(wrong[i]).error == EINVAL, "case %d", i);
	ASSERT_EQ(EAGAIN, transact(fd_request(STK_CMD_REARM, fd)).error);
	ASSERT_EQ(0, read(fd, &byte, 1));
	/* The ring holds the other, so this order is safe too. */
	close(fd);
	close(ring);
}

TEST_HARNESS_MAIN
