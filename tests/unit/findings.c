// SPDX-License-Identifier: GPL-2.0
/* Replays the inputs of tests/fuzz, with the targets that are built beside $STKCTL. */
#include <glob.h>

#include "kselftest_harness.h"

#include "lib/run.h"

/* A fault may be a loop or a bomb, so there are caps. */
#define REPLAY                                                            \
	"ulimit -t 20; ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=512 " \
	"TMPDIR=$PWD \"${STKCTL%%/*}\"/fuzz/%.*s \"$top\"/%s"

/* @path is tests/fuzz/KIND/TARGET/NAME, and may be a wildcard. */
static const struct result *replay(const char *path)
{
	const char *target = strchr(path + strlen("tests/fuzz/"), '/') + 1;

	return run(REPLAY, (int)strcspn(target, "/"), target, path);
}

static void replay_all(struct __test_metadata *_metadata, const char *pattern)
{
	glob_t found;

	ASSERT_EQ(0, glob(pattern, 0, NULL, &found));
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const struct result *result = replay(found.gl_pathv[i]);

		if (result->status)
			TH_LOG("%s:\n%s", found.gl_pathv[i], result->err);
		EXPECT_EQ(0, result->status);
	}
	globfree(&found);
}

TEST(no_finding_comes_back)
{
	replay_all(_metadata, "tests/fuzz/findings/*/*");
}

TEST(some_findings_are_refused)
{
	static const char *const refusals[][2] = {
		{ "tests/fuzz/findings/btf/struct-with-itself-as-two-anonymous-members",
		  "has no member 'a'" },
		{ "tests/fuzz/findings/target/nested-repeats",
		  "repeats too much; simplify it" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		EXPECT_HAS(refusals[i][1], replay(refusals[i][0])->err);
}

/* A seed that is refused at the door would leave most of its parser unfuzzed. */
TEST(the_seeds_are_sound)
{
	replay_all(_metadata, "tests/fuzz/seeds/*/*");
	EXPECT_STREQ("", replay("tests/fuzz/seeds/go/*")->err);
	EXPECT_EQ(NULL, strstr(replay("tests/fuzz/seeds/recording/*")->err,
			       "damaged"));
	EXPECT_HAS("has no member 'z'", replay("tests/fuzz/seeds/btf/*")->err);
}

TEST_HARNESS_MAIN
