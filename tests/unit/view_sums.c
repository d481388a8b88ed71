// SPDX-License-Identifier: GPL-2.0
/* The tables, trees and chains that made-up recordings give. */
#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"

#define LOCK_A 0xffff888000001000ULL
#define LOCK_B 0xffff888000002000ULL
#define ASLEEP STK_WAIT_HOLDER_ASLEEP

static const char *const names[] = { "",
				     "leaf",
				     "middle",
				     "outer",
				     "__mutex_lock.constprop.0",
				     "trace_contention_begin" };

static void begin(const char *name, const char *settings)
{
	make_begin(name, settings);
	for (int i = 1; i < ARRAY_SIZE(names); i++) {
		make_symbol(AT(i), names[i], i == 1 ? "demo" : "", 0);
		make_symbol(IN(i, 7), names[i], i == 1 ? "demo" : "", 0);
	}
}

static void make_profile(void)
{
	begin("p.stk",
	      "command=profile mode=on-cpu machine=aarch64 collected=11");
	make_event(6);
	make_who("a\033", 7, 0);
	make_stack(0, STK_MARK_EXACT, AT(1), IN(2, 8), IN(2, 8), IN(3, 8));
	make_event(3);
	make_who("b", 8, 0);
	make_stack(0, STK_MARK_EXACT, AT(1), IN(3, 8));
	make_event(1);
	make_who("b", 8, 0);
	make_stack(0, STK_MARK_EXACT, AT(2), IN(3, 8));
}

TEST(shares_count_a_recursion_once)
{
	make_profile();
	make_end();
	EXPECT_STREQ(
		"# 10 samples\n"
		"  SELF%  TOTAL%       SELF      TOTAL  OBJECT               FUNCTION\n"
		" 90.00%  90.00%          9          9  [demo]               leaf\n"
		" 10.00%  70.00%          1          7  [kernel]             middle\n"
		"  0.00% 100.00%          0         10  [kernel]             outer\n",
		run("stkctl report --by function p.stk")->out);
	EXPECT_HAS(" 10.00% 100.00%          1         10  [kernel]\n",
		   run("stkctl report --by object p.stk")->out);
	EXPECT_HAS(" 60.00%  60.00%          6          6  a\\x1b [7]\n",
		   run("stkctl report --by task p.stk")->out);
	EXPECT_HAS("# 4 samples\n",
		   run("stkctl report --by task --pid 8 p.stk")->out);
	EXPECT_HAS("does not tell events apart by --tid",
		   run("stkctl report --tid 8 p.stk")->err);
	EXPECT_EQ(1, run("stkctl report --by function --function absent p.stk")
			     ->status);
	EXPECT_EQ(2, run("stkctl report -o p.stk p.stk")->status);
	EXPECT_HAS("these are sums", run("stkctl report --script p.stk")->err);
}

TEST(trees_of_callers_and_callees)
{
	make_profile();
	make_end();
	EXPECT_STREQ(
		"# 10 samples\n"
		" TOTAL%      TOTAL       SELF  CALLEES\n"
		"100.00%         10          0  outer\n"
		" 70.00%          7          1    middle\n"
		" 60.00%          6          0      middle\n"
		" 60.00%          6          6        leaf\n"
		" 30.00%          3          3    [1 more]\n",
		run("stkctl report --callees --function outer --min 40 p.stk")
			->out);
	EXPECT_HAS("CALLERS\n"
		   " 90.00%          9          9  [demo]\n"
		   " 90.00%          9          9    [kernel]\n"
		   " 60.00%          6          6      a\\x1b [7]\n",
		   run("stkctl report --callers --by object p.stk")->out);
}

/* On any host. */
TEST(annotate_reads_another_machines_code)
{
	struct {
		struct rec_code head;
		u32 code[FUNCTION_SIZE / 4];
		char names[16];
	} record = { { .header = { REC_CODE, 0, sizeof(record) },
		       .start = AT(1),
		       .size = FUNCTION_SIZE },
		     { 0x91000400, 0x17ffffff, 0xd65f03c0, 0xffffffff },
		     "leaf\0demo" };

	make_profile();
	make_record(&record.head.header);
	make_end();
	EXPECT_HAS(
		"100.00%          9  +0x0     add     x0, x0, #1\n"
		"                    +0x4     b       #0xffffffff81000100 <+0x0>\n"
		"                    +0x8     ret\n"
		"                    +0xc     .byte   0xff, 0xff, 0xff, 0xff\n",
		run("stkctl annotate p.stk leaf")->out);
	EXPECT_HAS("lacks its code", run("stkctl annotate p.stk middle")->err);
}

static void waiter(const char *name, u32 tid, u64 lock, u32 holder, u16 flags,
		   u64 holder_switches)
{
	const struct stk_state state = { .state = 'D', .switches = 5 };
	const struct stk_wait wait = { .kind = STK_LOCK_MUTEX,
				       .holder = holder,
				       .address = lock,
				       .holder_switches = holder_switches };

	make_event(1)->header.flags = STK_EVENT_LISTED;
	make_who(name, tid, tid);
	make_part(STK_PART_STATE, 0, &state, sizeof(state));
	make_stack(0, IN(4, 8));
	make_part(STK_PART_WAIT, flags, &wait, sizeof(wait));
}

static const char *circle(u16 flags, u64 switches)
{
	begin("c.stk", "command=tasks chains");
	waiter("behind", 1, LOCK_A, 2, ASLEEP, 5);
	waiter("left", 2, LOCK_B, 3, ASLEEP, 5);
	waiter("right", 3, LOCK_A, 2, flags, switches);
	waiter("lost", 4, 0, 0, 0, 0);
	make_end();
	return run("stkctl report c.stk")->out;
}

TEST(a_circle_is_a_deadlock_only_if_no_holder_has_run)
{
	EXPECT_HAS("Deadlock of 2 tasks, with 1 more behind it:\n left [2]",
		   circle(ASLEEP, 5));
	EXPECT_HAS(" lost [4] waits for mutex unknown, held by unknown\n",
		   circle(ASLEEP, 5));
	EXPECT_HAS("3 tasks wait for one another, but not all at once:\n",
		   circle(ASLEEP, 4));
	EXPECT_EQ(NULL, strstr(circle(0, 5), "Deadlock"));
}

static void count(const char *name, u16 flags, u64 value, u64 enabled,
		  u64 running)
{
	struct {
		struct rec_count head;
		char name[16];
	} record = { .head = { { REC_COUNT, flags, sizeof(record) },
			       value,
			       enabled,
			       running } };

	memcpy(record.name, name, strlen(name));
	make_record(&record.head.header);
}

TEST(counts_that_are_absent_scaled_or_cut_off)
{
	begin("one.stk", "command=stat");
	count("hw:a", 0, 1000, 400, 100);
	count("hw:b", 0, 0, 400, 0);
	count("hw:c", COUNT_UNSUPPORTED, 0, 0, 0);
	make_end();
	begin("two.stk", "command=stat");
	count("hw:a", COUNT_UNSUPPORTED, 0, 0, 0);
	make_end();
	EXPECT_HAS(
		"            1000                -  hw:a  (scaled from 25.00% of the time)\n"
		"   <not counted>                -  hw:b\n"
		" <not supported>                -  hw:c\n",
		run("stkctl report one.stk two.stk")->out);
	EXPECT_EQ(1, run("stkctl report --cpu 1 one.stk")->status);
}

static void span(u16 flags, struct stk_span part)
{
	make_part(STK_PART_SPAN, flags, &part, sizeof(part));
}

/* With -Os, even the tracepoint has a frame. */
TEST(a_locks_caller_is_outside_the_locking_code)
{
	const struct stk_lock_id lock = { .kind = STK_LOCK_MUTEX };

	begin("l.stk", "command=lock seen=mutex unseen=spinlock");
	make_event(3);
	make_stack(0, IN(5, 8), IN(4, 8), IN(1, 8), IN(3, 8));
	make_part(STK_PART_LOCK_ID, 0, &lock, sizeof(lock));
	span(0, (struct stk_span){ .kind = STK_SPAN_SITE, .id = 9 });
	make_event(2);
	span(STK_SPAN_LAST, (struct stk_span){ .kind = STK_SPAN_BLOCKED,
					       .site = 9,
					       .total = 7000,
					       .longest = 6000 });
	make_event(1);
	span(STK_SPAN_LAST, (struct stk_span){ .kind = STK_SPAN_BLOCKED,
					       .site = 9,
					       .total = 2000,
					       .longest = 2000 });
	make_end();
	EXPECT_STREQ(
		"# Seen: mutex\n# Not seen on this kernel: spinlock\n"
		"    COUNT      TOTAL(us)     MEAN(us)      MAX(us)  KIND        CALLER\n"
		"        3          9.000        3.000        6.000  mutex       leaf+0x8 [demo]\n",
		run("stkctl report l.stk")->out);
}

TEST(blocks_without_a_frame)
{
	const struct stk_blocks blocks = { .requested = 5 };

	begin("k.stk", "command=kmem");
	make_event(1);
	make_stack(0, STK_MARK_EXACT);
	make_part(STK_PART_BLOCKS, 0, &blocks, sizeof(blocks));
	span(0,
	     (struct stk_span){ .kind = STK_SPAN_SITE, .total = 8, .id = 1 });
	make_end();
	EXPECT_STREQ("[unknown] 8\n", run("stkctl report --folded k.stk")->out);
	EXPECT_HAS("37.50%        1            8  [unknown]\n",
		   run("stkctl report k.stk")->out);
}

TEST(a_recording_tells_what_its_kernel_did_not_show)
{
	begin("k.stk", "command=kmem no-bulk");
	make_end();
	EXPECT_HAS("# Not seen on this kernel: blocks that come or go in bulk",
		   run("stkctl report k.stk")->out);
	EXPECT_HAS("\"bulk_unseen\":true",
		   run("stkctl report --json k.stk")->out);
	begin("l.stk", "command=lock seen=spinlock no-first-spinner");
	make_end();
	EXPECT_HAS("# The first waiter of a spinlock is not seen\n",
		   run("stkctl report l.stk")->out);
}

TEST_HARNESS_MAIN
