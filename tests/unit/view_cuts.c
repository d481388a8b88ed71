// SPDX-License-Identifier: GPL-2.0
/* report's cuts, --why and --diff, on made-up trees. */
#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"
#include "record/debug.h"

#define CALL(function, level, ns, result) \
	{ .address = AT(function),        \
	  .depth = (level),               \
	  .duration = (ns),               \
	  .retval = (result) }

enum {
	TOP,
	OPEN,
	CHECK,
	LOG,
	NR_FUNCTIONS
};

static const struct stk_call good[] = {
	CALL(TOP, 0, 9000, 0),	 CALL(LOG, 1, 100, 5), CALL(OPEN, 1, 5000, 0),
	CALL(CHECK, 2, 1000, 0), CALL(LOG, 2, 100, 5),
};

static const struct stk_call bad[] = {
	CALL(TOP, 0, 3000, -5),
	CALL(LOG, 1, 100, 5),
	CALL(OPEN, 1, 2000, -22),
	CALL(CHECK, 2, 1000, -22),
};

static void begin(const char *file)
{
	static const char *const names[] = { "top", "open.isra.0", "check",
					     "log" };

	make_begin(file, "command=funcgraph targets=top no-durations");
	for (int i = 0; i < NR_FUNCTIONS; i++) {
		struct rec_debug debug = { .header = { REC_DEBUG, 0,
						       sizeof(debug) },
					   .address = AT(i),
					   .result = { WORD_SIGNED, 4 } };

		make_symbol(AT(i), names[i], "", 0);
		make_record(&debug.header);
	}
}

static void add_tree(const struct stk_call *calls, size_t size)
{
	make_event(1);
	make_list(STK_PART_TREE, 0, calls, size);
}

static void save_tree(const char *file, const struct stk_call *calls,
		      size_t size)
{
	begin(file);
	add_tree(calls, size);
	make_end();
}

static const char *cut(const char *options)
{
	begin("a");
	add_tree(good, sizeof(good));
	add_tree(bad, sizeof(bad));
	make_end();
	return run("stkctl report --folded %s a", options)->out;
}

TEST(the_time_of_what_is_cut_goes_to_its_caller)
{
	EXPECT_STREQ("top 12000\n", cut("-m1"));
	EXPECT_HAS("top;open.isra.0 7000\n", cut("-m2"));
	EXPECT_STREQ("top;log 200\ntop 11800\n", cut("--exclude 'op*'"));
}

TEST(trees_are_chosen_by_root_time_and_error)
{
	EXPECT_STREQ("open.isra.0 7000\n", cut("-m1 --root open"));
	EXPECT_STREQ("top 9000\n", cut("-m1 --slower-than 4us"));
	EXPECT_STREQ("open.isra.0 2000\n", cut("-m1 --failing --root open"));
	EXPECT_STREQ("", cut("--root 'open:mod:ext4'"));
	EXPECT_HAS("showed 0 trees; 2 had no call",
		   run("stkctl report --root nothing a")->err);
	EXPECT_HAS("  check\n",
		   run("stkctl report --summary --root check a")->out);
}

TEST(without_the_code_a_turn_is_only_a_candidate)
{
	save_tree("bad", bad, sizeof(bad));
	EXPECT_HAS(
		" 0) top() {\n"
		" 0)   open.isra.0() {\n"
		" 0)     check(); /* = -22 (EINVAL), a candidate, may have arisen here */\n"
		" 0)   } /* open.isra.0 = -22 (EINVAL), a candidate */\n"
		" 0) } /* top = -5 (EIO), unsure: arose here or in a candidate above */\n",
		run("stkctl report --why bad")->out);
}

TEST(a_diff_names_the_first_difference_first)
{
	save_tree("good", good, sizeof(good));
	save_tree("bad", bad, sizeof(bad));
	EXPECT_STREQ(
		"First difference: top > open.isra.0 > check returned 0x0 before, and -22 (EINVAL) after\n"
		"--- good\n"
		"+++ bad\n"
		"  top() {\n"
		"    log(); /* = 0x5 */\n"
		"    open.isra.0() {\n"
		"-     check(); /* = 0x0 */\n"
		"+     check(); /* = -22 (EINVAL) */\n"
		"-     log(); /* = 0x5 */\n"
		"-   } /* open.isra.0 = 0x0 */\n"
		"+   } /* open.isra.0 = -22 (EINVAL) */\n"
		"- } /* top = 0x0 */\n"
		"+ } /* top = -5 (EIO) */\n",
		run("stkctl report --diff good bad")->out);
	EXPECT_HAS(
		"{\"type\":\"first_difference\",\"path\":[\"top\",\"open.isra.0\",\"check\"],\"before\":{",
		run("stkctl report --json --diff good bad")->out);
	EXPECT_STREQ("No difference in 5 calls.\n",
		     run("stkctl report --diff good good")->out);
	EXPECT_EQ(2, run("stkctl report --diff good")->status);
}

TEST(a_diff_finds_one_call_among_thousands)
{
	static struct stk_call calls[6000];

	for (int i = 0; i < ARRAY_SIZE(calls); i++)
		calls[i] = (struct stk_call)CALL(i ? LOG : TOP, !!i, 0, i);
	save_tree("good", calls, sizeof(calls));
	memmove(calls + 3001, calls + 3000, 2999 * sizeof(*calls));
	calls[3000].address = AT(CHECK);
	save_tree("bad", calls, sizeof(calls));
	EXPECT_HAS("top > check was called only after\n",
		   run("stkctl report --diff good bad")->out);
	EXPECT_GT(20, count_lines(run("stkctl report --diff good bad")->out));
}

TEST(notes_must_fit_their_tree)
{
	const struct stk_note notes[] = {
		{ .kind = STK_NOTE_CALL }, { .kind = STK_NOTE_STEP, .depth = 1 }
	};
	struct {
		struct stk_event event;
		struct stk_header tree;
		struct stk_call call;
		struct stk_header notes;
		struct stk_note note[2];
	} record = { .event.header = { STK_REC_EVENT, 0, sizeof(record) },
		     .tree = { STK_PART_TREE, 0,
			       sizeof(record.tree) + sizeof(record.call) },
		     .notes = { STK_PART_NOTES, 0,
				sizeof(record.notes) + sizeof(notes) },
		     .note = { notes[0], notes[1] } };
	struct event event;

	EXPECT_NE(0, record_check(&record.event.header, &event));
	record.note[1].depth = 0;
	EXPECT_EQ(0, record_check(&record.event.header, &event));
	record.note[1].kind = STK_NOTE_CALL;
	EXPECT_NE(0, record_check(&record.event.header, &event));
}

TEST_HARNESS_MAIN
