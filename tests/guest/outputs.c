// SPDX-License-Identifier: GPL-2.0
/* JSON, folded stacks and recordings hold the same results as the text. */
#include <sys/stat.h>

#include "lib/guest.h"

/* A quote, a separator of frames, a new line, an escape, and no UTF-8. */
#define HOSTILE "a\"b;c\n\033[2J\\\xff"

static void call_leaf(void)
{
	fx(FX_CALLERS, 7, 3);
}

TEST(stackcount_json)
{
	struct run *run = capture("stackcount -K --json -P fx_leaf");

	set_comm("counted");
	call_leaf();
	ASSERT_EQ(2, check_json_lines(stop(run)->out));
	ASSERT_MATCH(
		run->out,
		"^.\"type\":\"stack\",\"stack\":..\"function\":\"fx_leaf\",\"module\":\"stk_fixture\"");
	ASSERT_MATCH(
		run->out,
		format("\"fx_caller_a\".*\"comm\":\"counted\",\"pid\":%d,\"count\":7",
		       getpid()));
}

TEST(funcgraph_json_and_folded)
{
	struct run *json, *folded;
	double us, ns;

	NEED(TREE);
	json = capture("funcgraph " FX_ONLY " --json --retval fx_root");
	folded = capture("funcgraph " FX_ONLY " --folded fx_root");
	us = fx_timed(FX_TREE, 10000, -EINVAL);

	ASSERT_EQ(1, check_json_lines(stop(json)->out));
	ASSERT_EQ(6, count_of(json->out, "\"duration_ns\":"));
	ASSERT_MATCH(
		json->out,
		"\"function\":\"fx_root\"[^}]*\"errno\":22,\"error\":\"EINVAL\"");
	ns = atof(extract(
		json->out,
		"\"fx_spin\"[^}]*\"depth\":2,[^}]*\"duration_ns\":([0-9]+)"));
	ASSERT_GE(ns, 8e6);
	ASSERT_LE(ns, us * 1000);

	ns = atof(extract(stop(folded)->out,
			  "^fx_root;fx_slow;fx_spin ([0-9]+)$"));
	ASSERT_GE(ns, 8e6);
	ASSERT_LE(ns, us * 1000);
	for_each_line(line, folded->out)
		ASSERT_MATCH(line, "^fx_root(;fx_[a-z]+)* [0-9]+$");
}

TEST(tasks_json_and_folded)
{
	struct fx_thread *threads;
	struct run *run;

	set_comm("parked");
	threads = fx_park(3, 'D');
	run = stkctl("tasks --json");
	ASSERT_GT(check_json_lines(run->out), 10);
	ASSERT_MATCH(
		run->out,
		format("^\\{\"type\":\"task\",\"comm\":\"parked\",\"state\":\"D\".*\"tid\":%d,\"pid\":%d,.*\"fx_wait_inner\"",
		       threads->tid, getpid()));
	ASSERT_EQ(2, count_of(run->out, "{\"type\":\"cpu\""));
	ASSERT_MATCH(stkctl("tasks --folded --state D")->out,
		     "^parked;.*;fx_wait_outer;fx_wait_inner;.*schedule.* 3$");
}

static void check_tame(struct __test_metadata *_metadata, struct run *run)
{
	ASSERT_NULL(strpbrk(run->out, "\033\xff"));
	/* funcgraph's column ends there. */
	ASSERT_MATCH(run->out, "b(;|\\\\x3b)c\\\\x0a\\\\x1b");
}

TEST(hostile_task_name)
{
	struct run *text = capture("stackcount -K -P fx_leaf");
	struct run *folded = capture("stackcount -K --folded fx_leaf");
	struct run *json = capture("stackcount -K --json -P fx_leaf");

	set_comm(HOSTILE);
	call_leaf();
	check_tame(_metadata, stop(text));
	check_tame(_metadata, stop(folded));
	ASSERT_MATCH(folded->out, "^a\"b\\\\x3bc");
	ASSERT_EQ(2, check_json_lines(stop(json)->out));
	ASSERT_NULL(strpbrk(json->out, "\033\xff"));
	check_tame(_metadata, stkctl("tasks"));
	check_tame(_metadata, stkctl("tasks --group"));
	ASSERT_GT(check_json_lines(stkctl("tasks --json")->out), 10);

	NEED(TREE);
	text = capture("funcgraph " FX_ONLY " -P fx_caller_a");
	call_leaf();
	check_tame(_metadata, stop(text));
}

/* Runs the command twice at once, live and into the file "recorded". */
static char *live_and_recorded(const char *command, enum fx_op op, long a)
{
	struct run *live = capture("%s", command);
	struct run *recorder = capture("%s -o recorded", command);

	fx(op, a, 0);
	if (*stop(recorder)->out)
		die("-o printed a view too");
	return stop(live)->out;
}

TEST(stackcount_report_equals_live)
{
	char *live = live_and_recorded("stackcount -K -s -P fx_leaf",
				       FX_WALK_PATHS, 20);
	struct run *report = stkctl("report recorded");

	ASSERT_STREQ(live, report->out);
	ASSERT_EQ(39, report->events);
	ASSERT_EQ(20, check_json_lines(
			      stkctl("report --format json recorded")->out));
	ASSERT_EQ(78, stacks_of(stkctl("report recorded recorded")).total);
}

TEST(funcgraph_report_equals_live)
{
	char *live;

	NEED(TREE);
	pin(0, 0);
	/* Two captures read different times from the clock. */
	live = live_and_recorded("funcgraph -DPT --stack " FX_ONLY " fx_root",
				 FX_TREE, 0);
	ASSERT_STREQ(FX_TREE_SHAPE, parse_trees(live).at[0].shape);
	ASSERT_STREQ(live, stkctl("report recorded")->out);
}

TEST(tasks_report_equals_live)
{
	pid_t tid = fx_park(1, 'D')->tid;
	struct run *live = stkctl("tasks --tid %d", tid);

	ASSERT_EQ(1, dump_of(live).n);
	ASSERT_STREQ(live->out,
		     stkctl("tasks --tid %d -o - | stkctl report -", tid)->out);
}

TEST(recording_to_stdout)
{
	NEED(OFFSPRING);
	/* What the program prints must not get into the recording. */
	ASSERT_EQ(
		5,
		stacks_of(
			stkctl("stackcount -K -o - fx_leaf -- sh -c 'echo noise; fxcall 5 0' | stkctl report -"))
			.total);
}

TEST(recording_is_private)
{
	struct stat st;

	umask(0);
	unlink("private");
	stkctl("tasks -o private");
	MUST(stat("private", &st));
	ASSERT_EQ(0600, st.st_mode & 07777);
}

TEST(report_needs_neither_root_nor_the_modules)
{
	struct run *run = capture("stackcount -K -o shared fx_leaf");

	succeed(spawn("fxcall 4 0"));
	stop(run);
	MUST(chmod("shared", 0644));
	unload_module("stk");
	unload_module("stk_fixture");
	MUST(seteuid(NOBODY));
	run = stkctl_try("report shared");
	MUST(seteuid(0));
	load_module("stk");
	load_module("stk_fixture");
	ASSERT_EQ(4, count_from(stacks_of(run), "fx_leaf fx_caller_a"));
}

static off_t record_sleepers(const char *path)
{
	struct stat st;

	fx_park(100, 'D');
	stkctl("tasks --state D --pid %d -o %s", getpid(), path);
	MUST(stat(path, &st));
	return st.st_size;
}

TEST(cut_recording_shows_what_it_has)
{
	struct run *run;

	MUST(truncate("cut", record_sleepers("cut") * 3 / 4));
	run = stkctl("report cut");
	ASSERT_MATCH(run->err, "^stkctl: cut was cut off");
	ASSERT_GT(dump_of(run).n, 0);
	ASSERT_LT(dump_of(run).n, 100);
	ASSERT_MATCH(dump_of(run).at[0].frames, "fx_wait_inner");
	ASSERT_EQ(3, stkctl_try("report --strict cut")->status);
}

TEST(damaged_recording)
{
	off_t size = record_sleepers("damaged");
	struct run *run;
	char junk[1024];

	memset(junk, 0xfb, sizeof(junk));
	MUST(pwrite(MUST(open("damaged", O_WRONLY)), junk, sizeof(junk),
		    size / 2));
	run = stkctl_try("report damaged");
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "^stkctl: damaged is damaged: ");
}

TEST(symlinks_run_their_command)
{
	struct run *run;

	succeed(spawn(
		"for name in stackcount funcgraph; do ln -sf $(which stkctl) $name; done"));
	run = wait_armed(spawn("exec ./stackcount -K fx_leaf"));
	call_leaf();
	ASSERT_EQ(10, stacks_of(stop(run)).total);

	NEED(TREE);
	run = wait_armed(spawn("exec ./funcgraph " FX_ONLY " fx_root"));
	fx(FX_TREE, 0, 0);
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(stop(run)).shape);
}

TEST_HARNESS_MAIN
