// SPDX-License-Identifier: GPL-2.0
/* stackcount's view, merging and the totals, on made-up recordings. */
#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"

#define BANNER "Tracing 1 functions for \"leaf\"... Hit Ctrl-C to end.\n"

/* Starts a recording whose functions begin with number @n. */
static void begin(const char *name, const char *options, int n)
{
	char settings[128];

	snprintf(settings, sizeof(settings),
		 "command=stackcount targets=leaf hooks=1 %s", options);
	make_begin(name, settings);
	make_symbol(AT(n), "leaf", "", 0);
	make_symbol(IN(n + 1, 0x0f), "caller", "", 0);
	make_symbol(IN(n + 1, 0xff), "caller", "", 0);
}

static void add(u64 count, const char *comm, int n, int site, u16 flags)
{
	make_event(count);
	make_who(comm, 7, 0);
	make_stack(flags, STK_MARK_EXACT, AT(n), IN(n + 1, site));
}

TEST(equal_stacks_add_up_and_call_sites_stay_apart)
{
	begin("a", "offset verbose perpid delimited", 0);
	add(2, "x\n", 0, 0x10, 0);
	add(3, "x\n", 0, 0x100, 0);
	add(2, "x\n", 0, 0x10, 0);
	make_end();
	EXPECT_STREQ(BANNER "\n"
			    "  ffffffff81000000 leaf+0x0\n"
			    "  ffffffff81000200 caller+0x100\n"
			    "    --\n    x\\x0a [7]\n    3\n\n"
			    "  ffffffff81000000 leaf+0x0\n"
			    "  ffffffff81000110 caller+0x10\n"
			    "    --\n    x\\x0a [7]\n    4\n\n"
			    "Detaching...\n",
		     run("stkctl report a")->out);
}

TEST(a_cut_stack_is_marked_in_every_format)
{
	const struct result *result;

	begin("a", "format=folded", 0);
	add(2, "a;b", 0, 0x10, STK_KSTACK_CUT);
	make_end();
	result = run("stkctl report --strict a");
	EXPECT_STREQ("a\\x3bb;[stack cut];caller;leaf 2\n", result->out);
	EXPECT_NE(NULL, strstr(result->err, "2 stacks cut"));
	EXPECT_EQ(3, result->status);
	EXPECT_STREQ(
		BANNER
		"\n  leaf\n  caller\n  [stack cut]\n    2\n\nDetaching...\n",
		run("stkctl report --format text a")->out);
	EXPECT_STREQ("{\"type\":\"stack\",\"stack\":[{\"function\":\"leaf\"},"
		     "{\"function\":\"caller\"}],\"cut\":true,\"count\":2}\n",
		     run("stkctl report --json a")->out);
}

TEST(intervals_have_the_traced_machines_time)
{
	begin("a", "timestamp interval=1", 0);
	add(1, "x", 0, 0x10, 0);
	make_interval(86400 + 61, -3600);
	make_end();
	EXPECT_STREQ(BANNER "\n23:01:01\n  leaf\n  caller\n    1\n\n"
			    "\n00:00:00\nDetaching...\n",
		     run("TZ=UTC-5 stkctl report a")->out);
}

TEST(names_follow_epochs_and_aliases)
{
	make_begin("a", "command=stackcount format=folded");
	make_alias(AT(1), "asked_for");
	make_symbol(AT(1), "kernels_choice", "", 0);
	make_symbol(AT(2), "old", "one", 1);
	make_symbol(AT(2), "new", "two", 2);
	for (int epoch = 1; epoch <= 3; epoch++) {
		make_event(epoch)->epoch = epoch;
		make_who("x", 0, 0);
		make_stack(0, STK_MARK_EXACT, AT(1), STK_MARK_EXACT, AT(2));
	}
	make_end();
	EXPECT_STREQ(
		"x;old;asked_for 1\nx;new;asked_for 2\nx;[unknown];asked_for 3\n",
		run("stkctl report a")->out);
}

TEST(recordings_merge_by_name_with_their_losses)
{
	const struct result *result;

	begin("a", "", 0);
	add(2, "x", 0, 0x10, 0);
	make_totals(2, STK_LOSS_TABLE_FULL, 1);
	make_totals(2, STK_LOSS_TABLE_FULL, 4);
	make_end();
	begin("b", "", 1);
	add(3, "x", 1, 0x100, 0);
	make_totals(3, STK_LOSS_TABLE_FULL, 6);
	make_end();

	result = run("stkctl report a b");
	EXPECT_STREQ(BANNER "\n  leaf\n  caller\n    5\n\nDetaching...\n",
		     result->out);
	EXPECT_STREQ(
		"stkctl: 5 events, 10 lost\n"
		"stkctl: 10 events lost: the table was full; use a larger --buffer\n",
		result->err);
	EXPECT_EQ(0, result->status);
}

TEST(no_loss_is_silent)
{
	begin("a", "", 0);
	make_totals(3, STK_LOSS_KINDS + 5, 4);
	make_end();
	EXPECT_NE(NULL,
		  strstr(run("stkctl report a")->err, "0 events, 7 lost"));
}

TEST(different_kinds_do_not_merge)
{
	static const char *const others[] = { "command=tasks", "perpid" };

	begin("a", "", 0);
	make_end();
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		const struct result *result;

		begin("b", others[i], 0);
		make_end();
		result = run("stkctl report a b");
		EXPECT_EQ(1, result->status);
		EXPECT_STREQ("", result->out);
		EXPECT_NE(NULL, strstr(result->err, "cannot merge a and b"));
	}
}

TEST_HARNESS_MAIN
