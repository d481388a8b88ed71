// SPDX-License-Identifier: GPL-2.0
/* On 32-bit ARM, a stack is whole at every instruction of a prologue and an epilogue. */
#include "lib/guest.h"

#define BELOW_ALLOCA "fx_run_odd_frames fx_serve fx_ioctl .*sys_ioctl.*"

/* One probe at a time, as another would hide the instruction that it replaces. */
static void check_offsets(struct __test_metadata *_metadata,
			  const char *function, const char *callers)
{
	int refused = 0, hit = 0;

#ifndef __arm__
	SKIP(return, "this is not 32-bit ARM");
#endif
	NEED(OFFSET);
	/* ftrace's site is refused, and so is all that lies past the end. */
	for (int offset = 4; refused < 3; offset += 4) {
		struct run *run = spawn("exec stkctl stackcount -K %s+%d",
					function, offset);

		if (!arms(run)) {
			refused++;
			continue;
		}
		fx(FX_ODD_FRAMES, 1, 0);
		hit += stop(run)->events;
		ASSERT_EQ(run->events,
			  count_from(stacks_of(run),
				     format("%s %s", function, callers)));
	}
	ASSERT_GT(hit, 8);
}

TEST(frame_of_a_fixed_size)
{
	check_offsets(_metadata, "fx_realigned", "fx_alloca " BELOW_ALLOCA);
}

TEST(frame_with_a_frame_pointer)
{
	check_offsets(_metadata, "fx_alloca", BELOW_ALLOCA);
}

TEST_HARNESS_MAIN
