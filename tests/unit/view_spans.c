// SPDX-License-Identifier: GPL-2.0
/* The sites and measures of spans, as views put them together. */
#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"

static void span(u16 flags, struct stk_span part)
{
	make_part(STK_PART_SPAN, flags, &part, sizeof(part));
}

static void site(u64 id, u64 count, u64 total, int function)
{
	make_event(count);
	make_who("app", 7, 0);
	make_stack(0, STK_MARK_EXACT, AT(function));
	span(0, (struct stk_span){
			.kind = STK_SPAN_SITE, .total = total, .id = id });
}

static void measure(u32 kind, u64 id, u64 count, u64 total, u16 flags)
{
	make_event(count);
	span(flags,
	     (struct stk_span){ .kind = kind, .site = id, .total = total });
}

static void begin(const char *name, const char *settings)
{
	make_begin(name, settings);
	make_symbol(AT(1), "one", "", 0);
	make_symbol(AT(2), "two", "", 0);
}

TEST(measures_come_in_any_order_and_any_later_round)
{
	const struct result *result;

	begin("wall.stk", "command=profile mode=wall");
	measure(STK_SPAN_WAITING, 5, 1, 2000, STK_SPAN_LAST);
	measure(STK_SPAN_ASLEEP, 5, 1, 30000, 0);
	site(5, 1, 0, 1);
	site(6, 2, 0, 2);
	measure(STK_SPAN_WAITING, 6, 1, 400, STK_SPAN_LAST);
	make_totals(3, 0, 0);
	measure(STK_SPAN_WAITING, 6, 1, 3400, STK_SPAN_LAST);
	make_event(1);
	make_who("app", 7, 0);
	span(0, (struct stk_span){ .kind = STK_SPAN_RUNNING, .total = 9000 });
	make_end();

	result = run("stkctl report --folded wall.stk");
	EXPECT_STREQ("app;[waiting for a CPU];one 2\n"
		     "app;[waiting for a CPU];two 4\n"
		     "app;[running];[not sampled] 9\n"
		     "app;[asleep];one 30\n",
		     result->out);
	EXPECT_STREQ("stkctl: 3 events, 0 lost\n", result->err);
}

TEST(time_whose_site_is_missing_is_still_shown)
{
	begin("lost.stk", "command=profile mode=off-cpu");
	measure(STK_SPAN_ASLEEP, 9, 1, 5000, STK_SPAN_LAST);
	make_end();
	EXPECT_STREQ("[unknown];[stack lost] 5\n",
		     run("stkctl report --folded lost.stk")->out);
}

/* Each recording has its own ids, and frees only its own blocks. */
TEST(heaps_merge)
{
	begin("a.stk", "command=profile mode=memory");
	site(5, 3, 300, 1);
	site(6, 1, 50, 2);
	make_totals(4, 0, 0);
	measure(STK_SPAN_FREED, 5, 2, 200, STK_SPAN_LAST);
	measure(STK_SPAN_FREED, 6, 1, 50, STK_SPAN_LAST);
	make_end();
	begin("b.stk", "command=profile mode=memory");
	site(5, 1, 7, 2);
	make_end();

	EXPECT_STREQ("app;one 100\n", run("stkctl report --folded a.stk")->out);
	EXPECT_STREQ("app;two 7\napp;one 100\n",
		     run("stkctl report --folded a.stk b.stk")->out);
}

TEST_HARNESS_MAIN
