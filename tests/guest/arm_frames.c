// SPDX-License-Identifier: GPL-2.0
/* On 32-bit ARM, a stack is whole at every instruction of a prologue and an epilogue. */
#include "lib/guest.h"
#include "lib/native.h"

#define BELOW_ALLOCA "fx_run_odd_frames fx_serve fx_ioctl .*[sS]y[sS]_ioctl.*"

/* One probe at a time, as another would hide the instruction that it replaces. */
static void check_offsets(struct __test_metadata *_metadata,
			  const char *function, const char *callers)
{
	int refused = 0, hit = 0;

#ifndef __arm__
	SKIP(return, "this is not 32-bit ARM");
#endif
	NEED(OFFSET);
	/* These are refused: ftrace's site, the middle of an instruction, and all past the end. */
	for (int offset = 2; refused < 6; offset += 2) {
		struct run *run = spawn("exec stkctl stackcount -K %s+%d",
					function, offset);

		if (!arms(run)) {
			refused++;
			continue;
		}
		refused = 0;
		fx(FX_ODD_FRAMES, 1, 0);
		hit += stop(run)->events;
		ASSERT_EQ(run->events,
			  count_from(stacks_of(run),
				     format("%s %s", function, callers)));
	}
	/* The call of ftrace's hook makes a function longer. */
	ASSERT_GT(hit, has_ftrace() ? 8 : 5);
}

TEST(frame_of_a_fixed_size)
{
	check_offsets(_metadata, "fx_realigned", "fx_alloca " BELOW_ALLOCA);
}

TEST(frame_with_a_frame_pointer)
{
	check_offsets(_metadata, "fx_alloca", BELOW_ALLOCA);
}

TEST(leaf_that_keeps_lr)
{
	struct run *run;
	long samples;

	SKIP_UNLESS(!fx(FX_ARM_LEAF, 1, 0),
		    "this is no ARM kernel with unwind tables");
	run = capture("profile -K -f -F 97 -p %d", getpid());
	for (double start = now(); now() - start < 1;)
		fx(FX_ARM_LEAF, 1000000, 0);
	samples = count_folded(stop(run)->out, ";fx_keeps_lr$");
	ASSERT_GT(samples, 0);
	ASSERT_EQ(samples,
		  count_folded(
			  run->out,
			  ";fx_ioctl;fx_serve;fx_run_arm_leaf;fx_keeps_lr$"));
}

TEST_HARNESS_MAIN
