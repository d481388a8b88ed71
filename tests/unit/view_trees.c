// SPDX-License-Identifier: GPL-2.0
/* funcgraph's views, on made-up recordings. */
#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"

#define TREES(text) \
	"Tracing \"root\"... Ctrl-C to end.\n" text "\nEnding tracing...\n"

static const struct stk_call finished[] = {
	{ .address = AT(0),
	  .start = 5000000000,
	  .duration = 12345678,
	  .off_cpu = 12000000,
	  .retval = 0xffffffea,
	  .cpu_out = 1 },
	{ .address = AT(1),
	  .start = 5000001000,
	  .duration = 10000,
	  .depth = 1,
	  .retval = 0xffffffff80001000 },
	{ .address = AT(2),
	  .start = 5000020000,
	  .duration = 10001,
	  .depth = 1,
	  .off_cpu = 20000,
	  .lost = 3 },
};

static const struct stk_call unfinished[] = {
	{ .address = AT(0), .flags = STK_CALL_UNFINISHED, .duration = 99 },
	{ .address = AT(1), .depth = 1, .duration = 2000000000 },
	{ .address = AT(2), .depth = 1, .flags = STK_CALL_UNFINISHED },
};

/* The root's estimate is too large for its children, the last one's for itself. */
static const struct stk_call estimated[] = {
	{ .address = AT(0), .duration = 9000, .overhead = 8000 },
	{ .address = AT(1), .depth = 1, .duration = 2500, .overhead = 500 },
	{ .address = AT(1), .depth = 1, .duration = 400, .overhead = 500 },
};

static const char *show(const char *options, const struct stk_call *calls)
{
	char settings[128];

	snprintf(settings, sizeof(settings),
		 "command=funcgraph targets=root cpus=2 %s", options);
	make_begin("a", settings);
	make_symbol(AT(0), "root", "", 0);
	make_symbol(AT(1), "leaf", "", 0);
	make_symbol(AT(2), "hook", "demo", 0);
	make_event(1);
	make_who("long-task-name", 7, 8);
	if (strstr(options, "stack"))
		make_stack(0, STK_MARK_EXACT, AT(0), STK_MARK_EXACT, AT(1));
	make_list(STK_PART_TREE, calls == unfinished ? STK_TREE_EXITED : 0,
		  calls, sizeof(finished));
	make_end();
	return run("stkctl report a")->out;
}

TEST(the_layout_is_function_graphs)
{
	EXPECT_STREQ(TREES(" 0)               |  root() {\n"
			   " 0)   10.000 us   |    leaf();\n"
			   " 0)               |    hook [demo]() {\n"
			   " 0)               |      /* 3 calls lost */\n"
			   " 0) + 10.001 us   |    }\n"
			   " 1) * 12345.67 us |  }\n"),
		     show("", finished));
}

TEST(overhead_comes_off_but_never_below_zero_or_the_children)
{
	EXPECT_STREQ(TREES(" 0)               |  root() {\n"
			   " 0)   2.000 us    |    leaf();\n"
			   " 0)   0.000 us    |    leaf();\n"
			   " 0)   2.000 us    |  }\n"),
		     show("", estimated));
}

TEST(a_call_that_may_lack_children_says_so)
{
	static const struct stk_call calls[] = {
		{ .address = AT(0) },
		{ .address = AT(1), .depth = 1, .incomplete = 1 },
		{ .address = AT(1), .depth = 1 },
	};

	EXPECT_STREQ(TREES(" 0) root() {\n"
			   " 0)   leaf() {\n"
			   " 0)     /* calls may be missing */\n"
			   " 0)   }\n"
			   " 0)   leaf();\n"
			   " 0) }\n"),
		     show("no-durations", calls));
	EXPECT_HAS("leaf (1 incomplete)\n", show("summary", calls));
	EXPECT_HAS("\"incomplete\":true", show("format=json", calls));
}

TEST(raw_times_keep_the_overhead)
{
	EXPECT_STREQ(TREES(" 0)               |  root() {\n"
			   " 0)   2.500 us    |    leaf();\n"
			   " 0)   0.400 us    |    leaf();\n"
			   " 0)   9.000 us    |  }\n"),
		     show("raw-times", estimated));
}

TEST(all_columns)
{
	const char *text = show("headers proc abstime tail cpus=12", finished);

	EXPECT_NE(
		NULL,
		strstr(text,
		       "# tracer: function_graph\n#\n"
		       "#     TIME        CPU  TASK/PID         DURATION                  FUNCTION CALLS\n"
		       "#      |          |     |    |           |   |                     |   |   |   |\n"
		       "    5.000000 |    0)   long-ta-8    |               |  root() {\n"));
	EXPECT_NE(
		NULL,
		strstr(text,
		       "    5.012345 |    1)   long-ta-8    | * 12345.67 us |  } /* root */\n"));
}

TEST(return_values_have_the_traced_kernels_width)
{
	EXPECT_STREQ(TREES(" => root\n => leaf\n"
			   " 0) root() {\n"
			   " 0)   leaf(); /* = 0x80001000? */\n"
			   " 0)   hook [demo]() {\n"
			   " 0)     /* 3 calls lost */\n"
			   " 0)   } /* hook [demo] = 0x0? */\n"
			   " 1) } /* root = -22 (EINVAL)? */\n"),
		     show("no-durations retval stack word-bits=32", finished));
	EXPECT_NE(NULL, strstr(show("retval word-bits=64", finished),
			       "= 0xffffffff80001000? */"));
}

TEST(time_never_runs_back_at_an_unfinished_call)
{
	static const struct stk_call calls[] = {
		{ .address = AT(0),
		  .start = 1000,
		  .flags = STK_CALL_UNFINISHED },
		{ .address = AT(2),
		  .start = 2000,
		  .depth = 1,
		  .flags = STK_CALL_UNFINISHED,
		  .lost = 1 },
		{ .address = AT(1),
		  .start = 3000,
		  .depth = 2,
		  .duration = 4000 },
	};

	EXPECT_STREQ(
		TREES("    0.000001 |   0) root() {\n"
		      "    0.000002 |   0)   hook [demo]() {\n"
		      "    0.000003 |   0)     leaf();\n"
		      "    0.000007 |   0)     /* 1 calls lost */\n"
		      "    0.000007 |   0)   } /* hook [demo]: unfinished */\n"
		      "    0.000007 |   0) } /* root: unfinished */\n"),
		show("abstime no-durations", calls));
}

TEST(unfinished_calls_have_no_time)
{
	EXPECT_STREQ(
		TREES(" 0)               |  root() {\n"
		      " 0) $ 2000000 us  |    leaf();\n"
		      " 0)               |    hook [demo]() {\n"
		      " 0)               |    } /* hook [demo]: unfinished, task exited */\n"
		      " 0)               |  } /* root: unfinished, task exited */\n"),
		show("", unfinished));
	EXPECT_STREQ("root;leaf 2000000000\n",
		     show("format=folded", unfinished));
}

TEST(folded_is_self_time_and_never_negative)
{
	EXPECT_STREQ("root;leaf 10000\nroot;hook 10001\nroot 12325677\n",
		     show("format=folded", finished));
	EXPECT_STREQ(
		"leaf;root;hook 0\nleaf;root;leaf 10000\nleaf;root 335678\n",
		show("format=folded on-cpu stack", finished));
}

TEST(json)
{
	EXPECT_STREQ(
		"{\"type\":\"tree\",\"comm\":\"long-task-name\",\"pid\":7,\"tid\":8,\"exited\":true,\"calls\":["
		"{\"function\":\"root\",\"depth\":0,\"cpu\":0,\"start_ns\":0,\"unfinished\":true},"
		"{\"function\":\"leaf\",\"depth\":1,\"cpu\":0,\"start_ns\":0,\"cpu_out\":0,\"duration_ns\":2000000000},"
		"{\"function\":\"hook\",\"module\":\"demo\",\"depth\":1,\"cpu\":0,\"start_ns\":0,\"unfinished\":true}]}\n",
		show("format=json", unfinished));
	EXPECT_NE(
		NULL,
		strstr(show("format=json retval", finished),
		       "\"retval\":\"0xffffffea\",\"errno\":22,\"error\":\"EINVAL\",\"guessed\":true}"));
}

TEST(summary)
{
	show("summary", finished);
	EXPECT_STREQ(
		TREES("\n"
		      "     CALLS      TOTAL(us)       SELF(us)   MEDIAN(us)      P99(us)      MAX(us)  FUNCTION\n"
		      "         2      24691.356      24651.354    12345.678    12345.678    12345.678  root\n"
		      "         2         20.000         20.000       10.000       10.000       10.000    leaf\n"
		      "         2         20.002         20.002       10.001       10.001       10.001    hook [demo] (6 lost)\n"
		      "\nroot:\n"
		      "               nsecs               : count    distribution\n"
		      "   8388608 -> 16777215             : 2        |****************************************|\n"),
		run("stkctl report a a")->out);
}

TEST_HARNESS_MAIN
