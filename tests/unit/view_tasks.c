// SPDX-License-Identifier: GPL-2.0
/* The view of a task dump, on a made-up recording. */
#include "kselftest_harness.h"

#include "lib/make.h"
#include "lib/run.h"

static void add_task(const char *comm, u32 tid, char letter, u16 flags)
{
	struct stk_state state = {
		.thread_flags = 0x4000,
		.switches = 5,
		.run_time = 1500000,
		.blocked_time = 12345678901,
		.ppid = 2,
		.prio = -1,
		.state = letter,
	};

	make_event(1)->header.flags = flags;
	make_who(comm, tid, tid);
	make_part(STK_PART_STATE, 0, &state, sizeof(state));
}

static const struct result *show(const char *settings)
{
	struct stk_work work = { .function = AT(2), .workqueue = "events" };
	u64 lock[] = { 0xc0de, IN(1, 0x10), 0 };
	struct stk_event *stuck;

	make_begin("a", settings);
	make_symbol(IN(1, 0x0f), "wait", "demo", 0);
	make_symbol(AT(2), "job", "", 0);

	add_task("spin", 3, 'R', STK_EVENT_LISTED);
	make_list(STK_PART_KSTACK, STK_KSTACK_IN_USER, NULL, 0);
	add_task("kworker", 4, 'D', STK_EVENT_LISTED);
	make_part(STK_PART_WORK, 0, &work, sizeof(work));
	make_stack(0, IN(1, 0x10));
	add_task("holder", 5, 'D', STK_EVENT_LISTED);
	memcpy(&lock[2], "mutex", 5);
	make_list(STK_PART_LOCK, 0, lock, sizeof(lock));
	make_stack(0, IN(1, 0x10));
	add_task("queued", 6, 'R', 0);
	add_task("spin", 3, 'R', STK_EVENT_CURRENT);
	stuck = make_event(1);
	stuck->header.flags = STK_EVENT_CURRENT | STK_EVENT_NO_ANSWER;
	stuck->cpu = 1;
	make_end();
	return run("stkctl report a");
}

TEST(groups_and_the_ending)
{
	const struct result *result =
		show("command=tasks group sched has-workers has-locks");

	EXPECT_STREQ(
		"2 tasks:\n"
		"task:kworker         state:D stack:0     pid:4     tgid:4     ppid:2      flags:0x00004000\n"
		"Workqueue: events job\n"
		"task:holder          state:D stack:0     pid:5     tgid:5     ppid:2      flags:0x00004000\n"
		"Call Trace:\n wait+0x10/0x100 [demo]\n\n"
		"1 task:\n"
		"task:spin            state:R stack:0     pid:3     tgid:3     ppid:2      flags:0x00004000\n"
		"Call Trace:\n [running in user space]\n\n"
		"cpu#0:\n"
		" S task                tid  prio   switches        run(ms)       wait(ms)\n"
		">R spin                  3    -1          5          1.500              -\n"
		" R queued                6    -1          5          1.500              -\n\n"
		"cpu#1: no answer\n"
		" S task                tid  prio   switches        run(ms)       wait(ms)\n\n"
		"Busy workers:\n kworker tid:4 cpu:0 state:D events job\n\n"
		"Locks held:\n holder tid:5 #0: c0de (mutex) at wait+0x10/0x100 [demo]\n",
		result->out);
	EXPECT_STREQ("stkctl: 3 events, 0 lost\n", result->err);
}

TEST(other_formats)
{
	EXPECT_NE(NULL, strstr(show("command=tasks blocked-for=5")->out,
			       "job\nBlocked for 12.345 s\nCall Trace:\n"));
	EXPECT_STREQ(
		"holder;wait 1\nkworker;wait 1\nspin;[running in user space] 1\n",
		show("command=tasks format=folded sched")->out);
	EXPECT_NE(
		NULL,
		strstr(show("command=tasks format=json sched")->out,
		       "\n{\"type\":\"lock\",\"comm\":\"holder\",\"tid\":5,\"index\":0,\"address\":\"0xc0de\",\"name\":\"mutex\","
		       "\"at\":{\"function\":\"wait\",\"offset\":16,\"size\":256,\"module\":\"demo\"}}\n"));
}

TEST(a_time_that_is_only_a_bound)
{
	const struct stk_state state = { .blocked_time = 2500000000,
					 .state = 'D' };

	make_begin("a", "command=tasks blocked-for=1");
	make_event(1)->header.flags = STK_EVENT_LISTED;
	make_who("hung", 3, 3);
	make_part(STK_PART_STATE, STK_STATE_BLOCKED_AT_MOST, &state,
		  sizeof(state));
	make_list(STK_PART_KSTACK, 0, NULL, 0);
	make_end();
	EXPECT_NE(NULL, strstr(run("stkctl report a")->out,
			       "\nBlocked for at most 2.500 s\n"));
	EXPECT_NE(NULL,
		  strstr(run("stkctl report --json a")->out,
			 "\"blocked_ns\":2500000000,\"blocked_at_most\":true"));
}

TEST_HARNESS_MAIN
