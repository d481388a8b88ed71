// SPDX-License-Identifier: GPL-2.0
/* The flame command and --flame, as far as no browser is needed. */
#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"

static void write_text(const char *name, const char *text)
{
	save(scratch(name), text, strlen(text));
}

static void add(u64 count, const char *comm, u16 flags)
{
	make_symbol(AT(0), "leaf", "", 0);
	make_symbol(IN(1, 0x0f), "caller", "", 0);
	make_event(count);
	make_who(comm, 7, 0);
	make_stack(flags, STK_MARK_EXACT, AT(0), IN(1, 0x10));
}

static void record(const char *name, const char *settings, u64 count)
{
	make_begin(name, settings);
	add(count, "app", 0);
	make_end();
}

TEST(recordings_and_text_merge_from_files_and_a_pipe)
{
	record("a", "command=stackcount", 3);
	write_text("t", "z;y 1\napp;caller;leaf 10\napp 2\n");
	EXPECT_STREQ("app 2\napp;caller;leaf 16\nz;y 1\n",
		     run("cat a | stkctl flame --folded a t -")->out);
	EXPECT_STREQ("app 2\nleaf;caller;app 10\ny;z 1\n",
		     run("cat t | stkctl flame --folded --reverse")->out);
	EXPECT_STREQ("a 1\n", run("printf 'a 1' | stkctl flame --folded")->out);
}

TEST(many_stacks_stay_apart)
{
	/* Each path has siblings before and after it, so the table is used. */
	EXPECT_EQ(
		0,
		run("seq 20000 | awk '{ print \"a\" $1 %% 7 \";b\" $1 %% 101 \";c\" $1, $1 }' >t && "
		    "awk '{ print $1, 2 * $2 }' t | sort >want && "
		    "stkctl flame --folded t t | sort | cmp - want")
			->status);
}

TEST(a_difference_is_normalised_and_has_both_sides)
{
	write_text("old", "a;gone 30\na;kept 70\n");
	write_text("new", "a;kept 150\na;new 50\n");
	write_text("huge", "a;kept 1000000\na;speck 1\n");
	EXPECT_STREQ("a;gone 60 0\na;kept 140 150\na;new 0 50\n",
		     run("stkctl flame --folded --diff old new")->out);
	EXPECT_STREQ(
		"a;gone 30 0\na;kept 70 150\na;new 0 50\n",
		run("stkctl flame --folded --no-normalize --diff - new <old")
			->out);
	EXPECT_STREQ("a;kept 200 150\na;new 0 50\na;speck 1 0\n",
		     run("stkctl flame --folded --diff huge new")->out);
	EXPECT_STREQ("a;gone 30 0\na;kept 70 0\n",
		     run("stkctl flame --folded --diff old /dev/null")->out);
}

static void record_call(const char *name, const struct stk_call *child)
{
	struct stk_call calls[] = { { .address = AT(0), .duration = 9000 },
				    *child };

	make_begin(name, "command=funcgraph targets=root");
	make_symbol(AT(0), "root", "", 0);
	make_symbol(AT(1), "leaf", "", 0);
	make_symbol(AT(2), "other", "", 0);
	make_event(1);
	make_list(STK_PART_TREE, 0, calls, sizeof(calls));
	make_end();
}

TEST(a_call_is_absent_only_if_it_was_not_made)
{
	struct stk_call leaf = { .address = AT(1),
				 .depth = 1,
				 .duration = 500 };

	record_call("slow", &leaf);
	leaf.overhead = 600;
	record_call("quick", &leaf);
	leaf.flags = STK_CALL_UNFINISHED;
	record_call("open", &leaf);
	record_call("none", &(struct stk_call){ .address = AT(2), .depth = 1 });

#define DIFF "stkctl flame --no-normalize --diff "
	EXPECT_HAS("root;leaf 1 500\n", run(DIFF "quick slow --folded")->out);
	EXPECT_HAS("root;leaf 500 1\n", run(DIFF "slow quick --folded")->out);
	EXPECT_HAS("root;leaf 1 500\n", run(DIFF "open slow --folded")->out);
	EXPECT_HAS("root;leaf 0 500\n", run(DIFF "none slow --folded")->out);
	EXPECT_HAS("leaf;root 1 500\n",
		   run(DIFF "quick slow --folded --reverse")->out);

	/* "To double", and "only after". */
#define LEAF "leaf (0 before, 500 nanoseconds after)</title><rect class="
	EXPECT_HAS(LEAF "\"c20\"", run(DIFF "quick slow")->out);
	EXPECT_HAS(LEAF "\"c21\"", run(DIFF "none slow")->out);
}

TEST(fractions_are_kept_on_both_sides)
{
	write_text("old", "a;b 0.25\na;c 1\n");
	write_text("new", "a;b 1000.5\n");
	EXPECT_STREQ("a;b 0.25 1000.5\na;c 1 0\n",
		     run(DIFF "old new --folded")->out);
	EXPECT_STREQ("a;b 200.1 1000.5\na;c 800.4 0\n",
		     run("stkctl flame --folded --diff old new")->out);
	EXPECT_HAS("<title>b (1,000.75 samples, 99.90%)",
		   run("stkctl flame --reverse old new")->out);
}

TEST(the_cure_for_too_little_memory_suits_a_file)
{
	const struct result *result = run(
		"seq -f 'a;f%%.0f 1' 200000 >t; "
		"ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=1:detect_leaks=0 "
		"stkctl flame t");

	EXPECT_EQ(1, result->status);
	EXPECT_HAS("out of memory; give fewer or smaller files", result->err);
}

TEST(unlike_profiles_are_refused)
{
	const struct result *result;

	record("calls", "command=stackcount", 1);
	record("threads", "command=tasks", 1);
	record("off", "command=profile mode=off-cpu", 1);
	record("wall", "command=profile mode=wall", 1);

	result = run("stkctl flame --diff calls threads");
	EXPECT_EQ(1, result->status);
	EXPECT_HAS("threads cannot be combined with calls", result->err);
	EXPECT_STREQ("", result->out);
	EXPECT_HAS("--mode off-cpu and one of --mode wall",
		   run("stkctl flame off wall")->err);
	EXPECT_HAS("cannot merge",
		   run("stkctl report --flame x off wall")->err);
}

TEST(the_header_tells_what_how_long_and_what_is_missing)
{
	struct rec_time end = { .header = { .type = REC_END,
					    .size = sizeof(end) },
				.seconds = 86400,
				.utc_offset = 3600,
				.elapsed = 2500 * NSEC_PER_MSEC };
	const struct result *result;

	make_begin(
		"a",
		"command=stackcount targets=leaf pid=7 release=6.1.0 machine=armv7l cpus=4");
	add(1500, "app", 0);
	add(500, "app", STK_KSTACK_CUT);
	make_totals(2000, STK_LOSS_TABLE_FULL, 34);
	make_record(&end.header);
	make_flush();

	result = run("stkctl flame --strict a");
	EXPECT_EQ(3, result->status);
	EXPECT_HAS(
		">stkctl stackcount --pid 7 leaf, on Linux 6.1.0 (armv7l, CPUs: 4), for 2.500 s, until 1970-01-02 01:00:00<",
		result->out);
	EXPECT_HAS(">34 events lost: the table was full", result->out);
	EXPECT_HAS(">500 stacks cut", result->out);
	EXPECT_HAS("<title>leaf (1,500 calls, 75.00%)</title><rect class=\"c2\"",
		   result->out);
	EXPECT_HAS(">kernel</text>", result->out);
	EXPECT_EQ(
		0,
		run("stkctl flame a >1 && stkctl report --flame 2.svg a && "
		    "stkctl report --format flame a >3 && cmp 1 2.svg && cmp 1 3")
			->status);
}

TEST(an_end_without_a_length_is_still_read)
{
	struct rec_time end = {
		.header = { .type = REC_END,
			    .size = offsetof(struct rec_time, elapsed) },
		.seconds = 60,
	};

	make_begin("a", "command=tasks");
	make_record(&end.header);
	make_flush();
	EXPECT_HAS(">stkctl tasks, at 1970-01-01 00:01:00<",
		   run("stkctl flame a")->out);
	EXPECT_HAS("has no samples", run("stkctl flame a")->out);
	EXPECT_HAS("were cut off: 1", run("head -c -8 a | stkctl flame")->out);
}

TEST(the_still_picture_is_small_and_says_what_it_lacks)
{
	const struct result *result =
		run("seq 2000 | sed 's/.*/a;f&;g;h;i 1/' | stkctl flame");

	EXPECT_HAS("too deep to draw: 8,000.", result->out);
	EXPECT_GT(80000, strlen(result->out));
	EXPECT_HAS(
		"too deep to draw: 59,801.",
		run("echo $(seq -s';' 60000) 1 | stkctl flame --reverse")->out);
}

TEST(a_failure_leaves_files_as_they_were)
{
	write_text("bad", "a 1\nb\n");
	write_text("old.svg", "old");
	EXPECT_EQ(1, run("stkctl flame -o old.svg bad")->status);
	EXPECT_STREQ("old", run("cat old.svg")->out);
	EXPECT_EQ(0, run("! stkctl flame -o new.svg bad && ! test -e new.svg")
			     ->status);
	EXPECT_STREQ(
		"a 1\n",
		run("seq 99 >x; echo a 1 | stkctl flame --folded -o x; cat x")
			->out);
	EXPECT_HAS("make room", run("echo a 1 | stkctl flame >/dev/full")->err);
}

TEST(a_total_that_does_not_fit_is_an_error)
{
	write_text("t", "a 18446744073709551615\n");
	EXPECT_HAS("all (18,446,744,073,709,551,615 ",
		   run("stkctl flame t")->out);
	EXPECT_HAS("64 bits", run("stkctl flame t t")->err);
}

TEST_HARNESS_MAIN
