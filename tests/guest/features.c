// SPDX-License-Identifier: GPL-2.0
/* stk has the features that scripts/features demands on this kernel. */
#include "lib/guest.h"

#define LACKS "/etc/lacks"

TEST(are_those_of_the_list)
{
	const char *lacks = read_file(LACKS);
	char *doctor;

	SKIP_UNLESS(exists(LACKS), "a kernel that you built has no list");
	/* The first tree tries out the shared kretprobe, and may give it up. */
	if (has_feature(STK_FEATURE_TREE))
		stkctl("funcgraph " FX_ONLY " fx_root -- true");
	doctor = strstr(stkctl("doctor")->out, " module: ");

	for_each_line(line, lacks)
		ASSERT_MATCH(doctor,
			     format("^%s +%s: ", extract(line, "^([a-z]+)"),
				    extract(line, " (.*)")));
	ASSERT_THAT(count_of(lacks, "\n") ==
			    count_of(doctor, "\nno ") +
				    count_of(doctor, "\npart "),
		    "only these may be missing:\n%s", lacks);
	/* Tests leave out the spinlocks where doctor does, which is only before 5.10. */
	ASSERT_TRUE(can_time_spinlocks());
}

TEST_HARNESS_MAIN
