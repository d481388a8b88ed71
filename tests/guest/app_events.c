// SPDX-License-Identifier: GPL-2.0
/* The targets e:NAME, and marks. "orders" is the example program. */
/* guest-parts: orders32 */
#include "lib/app.h"
#include "lib/guest.h"

#define AGES "--filter 'age <= 10 || age >= 15' "
#define ORDER "order u32 id; u32 age; char type; char[32] name"

static uint32_t word, other;

static void check_orders(struct __test_metadata *_metadata, const char *program)
{
	bool stacks = has_feature(STK_FEATURE_EVENT_USTACK);
	struct run *run = stkctl("trace " AGES "%s e:order -- %s",
				 stacks ? "--stack-if 'age == 20'" : "",
				 program);
	const char *at = run->out;

	ASSERT_EQ(16, run->events);
	ASSERT_EQ(0, run->lost);
	ASSERT_EQ(16, count_of(run->out, ": order: "));
	for (int age = 1; age <= 20; age += age == 10 ? 5 : 1) {
		at = strstr(
			at,
			format("order: id=%d age=%d type=65 name=customer%d\n",
			       1000 + age, age, age));
		ASSERT_THAT(at, "age %d is missing, or out of order", age);
	}
	ASSERT_MATCH(run->out, format("^ *%s-[0-9]+ +\\[00.\\] ", program));
	ASSERT_EQ(count_of(run->out, " => "), count_of(at, " => "));
	if (stacks)
		ASSERT_MATCH(at, "writev.*\n => trace_order.*\n => main");
}

TEST(the_example)
{
	NEED(OFFSPRING);
	check_orders(_metadata, "orders");
}

TEST(the_example_as_a_32_bit_program)
{
	NEED(OFFSPRING);
	SKIP_UNLESS(exists("/usr/bin/orders32"), "this guest runs none");
	check_orders(_metadata, "orders32");
}

TEST(stackcount_and_profile)
{
	struct run *count, *profile;

	NEED(EVENT_USTACK);
	count = capture("stackcount -f " AGES "'e:ord*'");
	profile = capture("profile -f -e e:order");
	succeed(spawn("orders"));
	ASSERT_MATCH(stop(count)->out, "^orders;.*;main;trace_order.* 16$");
	ASSERT_MATCH(stop(profile)->out, "^orders;.*;main;trace_order.* 20$");
}

TEST(watch_fires_on_an_event_that_comes_later)
{
	struct run *run = spawn(
		"exec stkctl watch --on e:order --filter 'age == 13' --count 1 --dir firings");

	WAIT_UNTIL(strstr(peek_errors(run), "watching") || has_ended(run));
	succeed(spawn("orders"));
	ASSERT_MATCH(stkctl("report %s", succeed(run)->out)->out,
		     "order: id=1013 age=13 ");
}

TEST(every_type_in_text_and_json)
{
	struct {
		int8_t a;
		int16_t b;
		int32_t c;
		int64_t d;
		uint64_t e;
		char full[2];
		uint8_t pair[2];
		uint32_t relative, absolute, bytes;
		char data[8];
	} __attribute__((packed)) all = { -1,
					  -2,
					  -3,
					  -4,
					  -1ULL,
					  "ab",
					  { 1, 0xfe },
					  DYN_LOC(8, 3),
					  DYN_LOC(50, 3),
					  DYN_LOC(6, 2),
					  "hi\0yo\0\1\2" };
	int fd = app_open(), index;
	struct run *run;

	index = app_register(
		fd,
		"all s8 a; short b; int c; s64 d; u64 e; char[2] full;"
		"struct p 2\"x 2; __rel_loc char[] r; __data_loc char[] l; __rel_loc u8[] y",
		&word);
	run = capture(
		"trace -o all.stk --filter 'a < 0 && r == \"hi\" && l ~ \"y*\"' e:all");
	ASSERT_EQ(sizeof(all), app_write(fd, index, &all, sizeof(all)));
	all.data[0] = 'p';
	ASSERT_EQ(sizeof(all), app_write(fd, index, &all, sizeof(all)));
	ASSERT_EQ(1, stop(run)->events);
	ASSERT_MATCH(
		stkctl("report all.stk")->out,
		": all: a=-1 b=-2 c=-3 d=-4 e=18446744073709551615 full=ab _2_x=01fe r=hi l=yo y=0102$");
	ASSERT_MATCH(stkctl("report --json all.stk")->out,
		     "\"e:all\".*\"d\": ?-4,.*\"r\": ?\"hi\"");
}

/* The most fields that a description can have, all with the same empty name. */
TEST(awkward_fields_do_not_end_a_capture)
{
	static const char zeros[STK_MAX_DESCRIPTION];
	char dense[STK_MAX_DESCRIPTION] = "d ";
	struct run *run = capture("trace 'e:*'");
	int fd = app_open(), count = 0, index;

	for (; strlen(dense) + strlen("u8 ;") < sizeof(dense); count++)
		strcat(dense, "u8 ;");
	index = app_register(fd, dense, &word);
	ASSERT_EQ(count, app_write(fd, index, zeros, count));
	index = app_register(
		fd, "odd u8 common_pid; u8 int; __data_loc char[] none",
		&other);
	ASSERT_EQ(6, app_write(fd, index, zeros, 6));
	ASSERT_EQ(2, stop(run)->events);
	ASSERT_EQ(count, count_of(run->out, " _=0"));
	ASSERT_MATCH(run->out, ": odd: .*int=0 none=");
}

TEST(list_and_many_formats)
{
	struct user_reg reg = app_request("many u8 old", &word);
	struct run *run = stkctl_try("list 'e:*'");
	int fd = app_open();

	ASSERT_EQ(1, run->status);
	app_register(fd, ORDER, &other);
	reg.flags = USER_EVENT_REG_MULTI_FORMAT;
	ASSERT_EQ(1, app_try(fd, reg));
	ASSERT_MATCH(stkctl("list 'e:*'")->out,
		     "^e:many\\.[0-9a-f]+\ne:order$");
	ASSERT_EQ(0, app_word(word) | app_word(other));

	run = capture("trace e:many e:ord");
	reg.name_args = (uintptr_t)"many u8 new";
	reg.enable_bit = 1;
	ASSERT_EQ(2, app_try(fd, reg));
	ASSERT_EQ(3, app_word(word));
	ASSERT_EQ(0, app_word(other));
	app_write(fd, 1, "\1", 1);
	app_write(fd, 2, "\2", 1);
	ASSERT_MATCH(stop(run)->out, "many\\..*: old=1\n.*many\\..*: new=2$");
}

TEST(a_filter_that_does_not_suit_a_later_event)
{
	struct run *exact = capture("trace --filter 'agee == 1' e:order");
	struct run *wide = capture("trace --filter 'agee == 1' 'e:*'");

	app_register(app_open(), ORDER, &word);
	ASSERT_NE(0, finish(exact)->status);
	ASSERT_MATCH(exact->err, "agee");
	ASSERT_MATCH(stop(wide)->err, "skipped e:order: .*agee");
	ASSERT_EQ(0, app_word(word));
}

TEST(a_stopped_stkctl_hangs_nothing_and_counts_what_it_missed)
{
	struct run *run = send_signal(capture("trace e:order"), SIGSTOP);

	WAIT_UNTIL(task_state(run->pid) == 'T');
	succeed(spawn("orders"));
	stop_lossy(send_signal(run, SIGCONT));
	ASSERT_EQ(0, run->events);
	ASSERT_EQ(20, run->lost);
	ASSERT_MATCH(run->err, "held up");
}

TEST(an_event_outlives_its_program_but_not_a_killed_stkctl)
{
	struct run *run = capture("trace 'e:*'");
	int fd = app_open();

	succeed(spawn("orders"));
	app_register(fd, "own", &word);
	ASSERT_EQ(1, app_word(word));
	ASSERT_EQ(-EBUSY, app_delete(fd, "order"));
	finish(send_signal(run, SIGKILL));
	ASSERT_EQ(0, app_word(word));
	ASSERT_EQ(-ENOENT, app_delete(fd, "order"));
}

TEST(marks_pass_every_filter)
{
	struct run *text, *recorded;

	ASSERT_MATCH(stkctl("mark early")->err, "no trace is running");
	text = capture(
		"trace --comm nobody --cpu 1 --filter 'age == 0' e:order");
	recorded = capture("trace -o marks.stk e:order");
	pin(0, 0);
	ASSERT_STREQ("", stkctl("mark step '\"one\"'")->err);
	ASSERT_EQ(2, stkctl_try("mark %01024d", 0)->status);
	ASSERT_EQ(1, stop(text)->events);
	stop(recorded);
	ASSERT_MATCH(
		text->out,
		"^ +stkctl-[0-9]+ +\\[000\\] +[0-9.]+: tracing_mark_write: step \"one\"$");
	ASSERT_MATCH(stkctl("report marks.stk")->out,
		     ": tracing_mark_write: step \"one\"$");
	ASSERT_MATCH(stkctl("report --json marks.stk")->out,
		     "\"tracing_mark_write\".*\"step \\\\\"one\\\\\"\"");
	ASSERT_STREQ("", stkctl_try("report --folded marks.stk")->out);
}

TEST_HARNESS_MAIN
