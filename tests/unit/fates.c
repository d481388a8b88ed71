// SPDX-License-Identifier: GPL-2.0
/* What code does with a call's result, for the idioms that compilers have on this machine's architecture. */
#include "kselftest_harness.h"

#include "arch/fate.h"

#define START 0xffffffff81000000ULL

static struct code_piece function;

static bool find(struct code_reader *reader, u64 address, bool with_bytes,
		 struct code_piece *piece)
{
	*piece = function;
	return address - START < function.size;
}

/* @code follows the call. */
#define FATE(code, result, caller_result)                              \
	(function = (struct code_piece){ "f", START, sizeof(code) - 1, \
					 (const u8 *)(code) },         \
	 fate_find(&(struct code_reader){ find, 8 }, START, result,    \
		   caller_result))

#ifdef __x86_64__
#define TEST_EAX "\x85\xc0"
#define CALL "\xe8\x00\x10\x00\x00"
#define SET_EINVAL "\xb8\xea\xff\xff\xff"
#define KEEP "\x89\xc3" /* in ebx */
#define TAKE "\x89\xd8"
#define RET "\xc3"

TEST(an_error_is_kept_across_other_calls)
{
	EXPECT_EQ(FATE_DECIDES, FATE(KEEP CALL TAKE RET, -22, -22));
	/* It goes through the stack, and as an argument. */
	EXPECT_EQ(FATE_DECIDES,
		  FATE("\x89\x44\x24\x08" CALL "\x8b\x44\x24\x08" RET, -22,
		       -22));
	EXPECT_EQ(FATE_DECIDES, FATE("\x89\xc6" CALL RET, -22, -22));
}

TEST(a_result_that_is_not_looked_at_is_handled)
{
	EXPECT_EQ(FATE_HANDLED, FATE(SET_EINVAL RET, -22, -22));
	EXPECT_EQ(FATE_HANDLED, FATE(TAKE RET, -22, -22));
	EXPECT_EQ(FATE_HANDLED, FATE(CALL RET, 0, -22));
}

TEST(a_test_without_a_jump_decides_too)
{
	/* cmp $1, %al; sbb %eax, %eax; and $-16, %eax */
	EXPECT_EQ(FATE_DECIDES,
		  FATE("\x3c\x01\x19\xc0\x83\xe0\xf0" RET, 0, -16));
	/* mov $-5, %edx; cmovs %edx, %eax */
	EXPECT_EQ(FATE_DECIDES,
		  FATE(TEST_EAX "\xba\xfb\xff\xff\xff\x0f\x48\xc2" RET, -22,
		       -5));
	/* sar $31, %eax; and $-5, %eax */
	EXPECT_EQ(FATE_DECIDES, FATE("\xc1\xf8\x1f\x83\xe0\xfb" RET, -22, -5));
}

TEST(a_null_may_choose_an_error_that_was_ready)
{
	EXPECT_EQ(FATE_KEEPS,
		  FATE(TEST_EAX "\x74\x03\x31\xc0" RET TAKE RET, 0, -12));
}

TEST(what_depends_on_more_is_not_sure)
{
	/* test %ebx, %ebx; je */
	EXPECT_EQ(FATE_LIKELY, FATE("\x85\xdb\x74\x02\x31\xc0" RET, -22, -22));
	EXPECT_EQ(FATE_POSSIBLE, FATE("\x85\xdb\x74\x05" SET_EINVAL
				      "\x85\xed\x74\x02\x31\xc0" RET,
				      -22, -22));
}

TEST(code_that_can_not_be_followed_is_unknown)
{
	EXPECT_EQ(FATE_UNKNOWN, FATE("\xcc" RET, -22, -22));
	EXPECT_EQ(FATE_UNKNOWN, FATE("\xff\xe2", -22, -22));
	EXPECT_EQ(FATE_UNKNOWN, FATE("\xeb\xfe", -22, -22));
	EXPECT_EQ(FATE_UNKNOWN, FATE("\xe9\x00\x10\x00\x00", -22, -22));
}
#else
TEST(an_error_is_returned)
{
#ifdef __aarch64__
	EXPECT_EQ(FATE_DECIDES, FATE("\xc0\x03\x5f\xd6", -22, -22));
#else
	EXPECT_EQ(FATE_UNKNOWN, FATE("\0\0\0\0", -22, -22));
#endif
}
#endif

TEST_HARNESS_MAIN
