// SPDX-License-Identifier: GPL-2.0
/* The exports: pprof's as "go tool pprof" reads it, and Perfetto's to the byte. */
#include <fcntl.h>

#include "kselftest_harness.h"

#include "view/export/export.h"
#include "lib/make.h"
#include "lib/run.h"

#define SAMPLE(name) "\"$top/tests/samples/" name ".stk\""
#define PPROF "${GO:-go} tool pprof "
#define EXPORT "stkctl report --format pprof "

/* Turns "pprof -traces" into folded text. */
#define TO_FOLDED                                                                 \
	"awk '/^---/ { if (n) print c s, n; n = c = s = \"\"; on = 1; next } "    \
	"!on { next } $1 == \"comm:\" { c = with_comm ? $2 \";\" : \"\"; next } " \
	"!s { n = $1 + 0; s = $2; next } { s = $1 \";\" s }' "

static void compare(struct __test_metadata *_metadata, const char *files,
		    bool with_comm)
{
	const struct result *result;

	result = run(
		EXPORT
		"%s >p && " PPROF "-traces -unit=ns p | " TO_FOLDED
		"with_comm=%d | stkctl flame --folded >theirs && "
		"stkctl report --folded %s | grep -v ' 0$' | stkctl flame --folded | diff - theirs",
		files, with_comm, files);
	EXPECT_STREQ("", result->out);
	EXPECT_EQ(0, result->status);
}

TEST(pprof_sees_the_folded_stacks)
{
	compare(_metadata, SAMPLE("stackcount"), true);
	compare(_metadata, SAMPLE("tasks") " " SAMPLE("armhf-tasks"), true);
	compare(_metadata, SAMPLE("funcgraph"), false);
}

TEST(pprof_has_totals_labels_and_lines)
{
	const char *out;

	run(EXPORT SAMPLE("stackcount") " >p");
	out = run(PPROF "-top p")->out;
	EXPECT_HAS("Type: calls\n", out);
	EXPECT_HAS("100% of 10 total", out);
	EXPECT_HAS("for 2, 20.00% of 10",
		   run(PPROF "-top -tagfocus=comm=ping p")->out);

	out = run(EXPORT SAMPLE("pstack") " >p; " PPROF "-raw p")->out;
	EXPECT_HAS("known_inlined tests/programs/native/known.c:37 ", out);
	EXPECT_HAS("/libc.so.6 ", out);

	/* The delimiter is no function. */
	out = run(EXPORT SAMPLE("user-stackcount") " >p; " PPROF "-top p")->out;
	EXPECT_HAS("3 33.33%   100%          6 66.67%  known_leaf", out);
}

/* Exports one event of a profile, and returns what pprof makes of it. */
static const char *export_event(const char *mode, const char *option,
				const struct event *event)
{
	int out = dup(STDOUT_FILENO);
	struct settings settings = {};
	const struct view_ops *ops;
	struct buf record = {};
	struct consumer *consumer;

	settings_set(&settings, "command", "profile");
	settings_set(&settings, "mode", mode);
	settings_set(&settings, option, "1");
	dup2(creat(scratch("p"), 0600), STDOUT_FILENO);
	if (export_pprof(&settings, &ops))
		abort();
	consumer = &view_create(ops, &settings, false)->consumer;
	consumer->put(consumer, settings_to_record(&settings, &record), event);
	consumer->put(consumer, &event->head->header, event);
	consumer->finish(consumer);
	dup2(out, STDOUT_FILENO);
	return run(PPROF "-raw p")->out;
}

TEST(pprof_has_the_unit_of_each_profile)
{
	struct event event = {
		.head = &(struct stk_event){ .header.type = STK_REC_EVENT },
		.who = &(struct stk_who){ .tid = 7, .comm = "a\xff" },
		.value = 5000000001,
	};
	const char *out;

	EXPECT_HAS("samples/count\n", export_event("on-cpu", "x", &event));
	EXPECT_HAS("off-cpu/nanoseconds\n",
		   export_event("off-cpu", "x", &event));
	EXPECT_HAS("inuse_space/bytes\n", export_event("memory", "x", &event));
	EXPECT_HAS("alloc_space/bytes\n",
		   export_event("memory", "allocated", &event));

	event.phase = PHASE_ASLEEP;
	out = export_event("wall", "per-thread", &event);
	EXPECT_HAS("wall/nanoseconds\n 5000000001: 1 ", out);
	EXPECT_HAS("comm:[a\\xff] phase:[asleep]", out);
	EXPECT_HAS("tid:[7", out);
}

TEST(pprof_of_many_stacks)
{
	char name[32];

	make_begin("a", "command=stackcount");
	for (int i = 0; i < 20000; i++) {
		snprintf(name, sizeof(name), "f%lx", random());
		make_symbol(IN(i, 0xf), name, "", 0);
		make_event(3);
		make_stack(0, IN(i, 0x10));
	}
	make_end();
	EXPECT_HAS(" of 60000 total", run(EXPORT "a >p; " PPROF "-top p")->out);
}

TEST(pprof_refuses_a_terminal_and_an_overflow)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY);
	const struct result *result;

	ASSERT_EQ(0, unlockpt(master));
	result = run(EXPORT SAMPLE("tasks") " >%s", ptsname(master));
	EXPECT_EQ(2, result->status);
	EXPECT_HAS("stdout is a terminal", result->err);

	make_begin("a", "command=stackcount");
	make_event(1ULL << 63);
	make_end();
	result = run(EXPORT "a");
	EXPECT_EQ(1, result->status);
	EXPECT_HAS("more than pprof holds", result->err);
}

static void make_trees(const char *name, const struct stk_call *calls,
		       size_t size, u32 tgid, u32 tid)
{
	make_begin(name, "command=funcgraph");
	make_symbol(AT(0), "root", "", 0);
	make_symbol(AT(1), "le\"af", "demo", 0);
	make_event(1);
	make_who("app", tgid, tid);
	make_list(STK_PART_TREE, 0, calls, size);
}

TEST(perfetto_nests_calls_and_marks_unfinished_ones)
{
	static const struct stk_call calls[] = {
		{ .address = AT(0),
		  .start = 5000,
		  .flags = STK_CALL_UNFINISHED },
		{ .address = AT(0),
		  .depth = 1,
		  .start = 6001,
		  .duration = 3000,
		  .overhead = 100,
		  .off_cpu = 9 },
		/* By another CPU's clock it ends after its parent. */
		{ .address = AT(1),
		  .depth = 2,
		  .start = 8000,
		  .duration = 1010,
		  .cpu_in = 1,
		  .lost = 2 },
	};

	make_trees("a", calls, sizeof(calls), 7, 8);
	make_end();
	EXPECT_STREQ(
		"{'displayTimeUnit':'ns','traceEvents':[\n"
		"{'ph':'X','pid':7,'tid':8,'name':'root','cat':'unfinished','ts':5.000,'dur':4.001,"
		"'args':{'cpu':0,'unfinished':true}},\n"
		"{'ph':'X','pid':7,'tid':8,'name':'root','cat':'call','ts':6.001,'dur':3.000,"
		"'args':{'cpu':0,'duration_ns':2900,'self_ns':1890,'off_cpu_ns':9}},\n"
		"{'ph':'X','pid':7,'tid':8,'name':'le\\'af','cat':'call','ts':8.000,'dur':1.001,"
		"'args':{'cpu':1,'module':'demo','lost_calls':2,'duration_ns':1010,'self_ns':1010,'off_cpu_ns':0}},\n"
		"{'ph':'M','pid':7,'tid':7,'name':'process_name','args':{'name':'app'}},\n"
		"{'ph':'M','pid':7,'tid':8,'name':'thread_name','args':{'name':'app'}}\n"
		"]}\n",
		run("stkctl report --format perfetto a | tr '\"' \"'\"")->out);
}

#define TRACKS " | grep '\"X\"' | cut -d, -f2,3"

TEST(perfetto_keeps_machines_and_idle_tasks_apart)
{
	struct stk_call call = { .address = AT(0), .duration = 1 };

	make_trees("a", &call, sizeof(call), 7, 7);
	make_end();
	EXPECT_STREQ("\"pid\":7,\"tid\":7\n\"pid\":4194304,\"tid\":4194304\n",
		     run("stkctl report --format perfetto a a" TRACKS)->out);
	EXPECT_HAS("app [7] in recording 2",
		   run("stkctl report --format perfetto a a")->out);

	make_trees("a", &call, sizeof(call), 0, 0);
	make_event(1);
	make_who("swapper/1", 0, 0);
	call.cpu_in = 1;
	make_list(STK_PART_TREE, 0, &call, sizeof(call));
	make_end();
	EXPECT_STREQ(
		"\"pid\":4194304,\"tid\":4194305\n\"pid\":4194304,\"tid\":4194306\n",
		run("stkctl report --format perfetto a" TRACKS)->out);
}

TEST(perfetto_needs_trees)
{
	const struct result *result;

	result = run("stkctl report --format perfetto " SAMPLE("tasks"));
	EXPECT_EQ(1, result->status);
	EXPECT_STREQ("", result->out);
	EXPECT_HAS("a recording of tasks has none", result->err);
}

TEST_HARNESS_MAIN
