// SPDX-License-Identifier: GPL-2.0
/* Recordings from a real kernel still show the text that they did. */
#include <glob.h>

#include "kselftest_harness.h"

#include "lib/run.h"

TEST(each_sample_shows_its_text)
{
	struct buf expected = {};
	glob_t texts;

	ASSERT_EQ(0, glob("tests/samples/*.txt", 0, NULL, &texts));
	EXPECT_LE(14, texts.gl_pathc);
	for (size_t i = 0; i < texts.gl_pathc; i++) {
		const char *path = texts.gl_pathv[i];
		int stem = strlen(path) - strlen(".txt");
		const struct result *result;

		result = run("stkctl report --strict \"$top/%.*s.stk\"", stem,
			     path);
		EXPECT_EQ(0, result->status);
		EXPECT_STREQ(load(path, &expected), result->out);
	}
	globfree(&texts);
	buf_free(&expected);
}

TEST_HARNESS_MAIN
