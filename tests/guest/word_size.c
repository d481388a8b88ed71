// SPDX-License-Identifier: GPL-2.0
/* A 32-bit stkctl on a 64-bit kernel gives the answers of the native one. */
/* guest-parts: stkctl32 */
#include <limits.h>

#include "lib/guest.h"
#include "lib/native.h"

#define NEED_STKCTL32()                                       \
	SKIP_UNLESS(!finish(spawn("which stkctl32"))->status, \
		    "this guest has no stkctl32")

static char *output_of_32(const char *arguments)
{
	return succeed(spawn("exec stkctl32 %s", arguments))->out;
}

/* Each has recorded what is @expected, and each must read both recordings. */
static void check_recordings(struct __test_metadata *_metadata,
			     const char *expected)
{
	ASSERT_STREQ(expected, stkctl("report by32")->out);
	ASSERT_STREQ(expected, output_of_32("report by32"));
	ASSERT_STREQ(expected, output_of_32("report by64"));
}

/* Runs the capture in both, live and recorded, around one request. */
static struct run *compare(struct __test_metadata *_metadata,
			   const char *arguments, enum fx_op op, long a, long b)
{
	struct run *live32 = wait_armed(spawn("exec stkctl32 %s", arguments));
	struct run *by32 =
		wait_armed(spawn("exec stkctl32 %s -o by32", arguments));
	struct run *by64 = capture("%s -o by64", arguments);
	struct run *native;

	fx(op, a, b);
	stop(live32);
	stop(by32);
	stop(by64);
	native = stkctl("report by64");
	ASSERT_STREQ(native->out, live32->out);
	check_recordings(_metadata, native->out);
	return native;
}

TEST(stackcount)
{
	struct run *run;

	NEED_STKCTL32();
	run = compare(_metadata, "stackcount -K -s -v -P fx_leaf", FX_CALLERS,
		      7, 3);
	ASSERT_EQ(10, count_of_pid(stacks_of(run), getpid()));
	ASSERT_MATCH(run->out, "^  ffff[0-9a-f]{12} fx_caller_a\\+0x");
}

TEST(funcgraph)
{
	struct run *run, *result;

	NEED_STKCTL32();
	NEED(TREE);
	pin(0, 0);
	result = wait_armed(
		spawn("exec stkctl32 funcgraph -m1 --retval fx_root"));
	/* Each capture reads other times from the clock. */
	run = compare(_metadata, "funcgraph -DP --stack " FX_ONLY " fx_root",
		      FX_TREE, 0, LONG_MAX);
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(run).shape);
	/* The thin build has no types. */
	ASSERT_MATCH(stop(result)->out, "= 0x7f{15}\\? ");
}

TEST(durations)
{
	struct run *run;

	NEED_STKCTL32();
	NEED(TREE);
	run = wait_armed(spawn("exec stkctl32 funcgraph -a -o by32 " FX_ONLY
			       " fx_root"));
	fx(FX_TREE, 2000, 0);
	stop(run);
	run = stkctl("report by32");
	ASSERT_GE(call_of(only_tree(run), "fx_spin").us, 1600);
	ASSERT_STREQ(run->out, output_of_32("report by32"));
}

TEST(tasks)
{
	char *arguments;
	struct run *native;

	NEED_STKCTL32();
	fx_park(3, 'D');
	arguments = format("tasks --state D --pid %d", getpid());
	native = stkctl("%s", arguments);
	ASSERT_EQ(3, dump_of(native).n);
	ASSERT_STREQ(native->out, output_of_32(arguments));
	stkctl("%s -o by64", arguments);
	output_of_32(format("%s -o by32", arguments));
	check_recordings(_metadata, native->out);
}

TEST(pstack_of_a_32_bit_process)
{
	struct run *target;
	char *out;

	NEED_STKCTL32();
	target = wait_armed(spawn("exec stkctl32 stackcount -K fx_leaf"));
	out = stkctl("pstack %d", wait_asleep(target->pid))->out;
	ASSERT_MATCH(out, "^#1  0x[0-9a-f]{8} in [a-z_]*poll");
#ifdef __x86_64__
	ASSERT_MATCH(out, " in main \\(\\)$");
#endif
	stop(target);
}

TEST_HARNESS_MAIN
