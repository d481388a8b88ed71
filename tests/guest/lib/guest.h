/* SPDX-License-Identifier: GPL-2.0 */
/* What a guest test program includes: the harness, the library, and set-up. */
#ifndef GUEST_GUEST_H
#define GUEST_GUEST_H

#include "kselftest_harness.h"

#include "dump.h"
#include "fx.h"
#include "json.h"
#include "netlink.h"
#include "run.h"
#include "stacks.h"
#include "system.h"
#include "text.h"
#include "tracefs.h"
#include "trees.h"

/*
 * The harness kills a test without a word. The library's own waits give up
 * sooner and show what stkctl printed, so this is only the last resort.
 */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT (6 * PATIENCE)

/*
 * Use ASSERT_*(), not EXPECT_*(): only an abort shows what stkctl printed. The
 * harness's macros are two statements each, so the body of a loop uses these.
 */
#define ASSERT_THAT(condition, ...)                     \
	do {                                            \
		if (!(condition)) {                     \
			TH_LOG(__VA_ARGS__);            \
			die("expected %s", #condition); \
		}                                       \
	} while (0)

#define ASSERT_MATCH(text, regex) \
	ASSERT_THAT(matches(text, regex), "no /%s/ in: %.400s", regex, text)
#define ASSERT_NO_MATCH(text, regex) \
	ASSERT_THAT(!matches(text, regex), "/%s/ in: %.400s", regex, text)

#define SKIP_UNLESS(condition, reason)              \
	do {                                        \
		if (!(condition))                   \
			SKIP(return, "%s", reason); \
	} while (0)

#define NEED(feature)                                   \
	SKIP_UNLESS(has_feature(STK_FEATURE_##feature), \
		    "this kernel lacks the feature " #feature)

static void __attribute__((constructor)) guest_set_up(void)
{
	show_runs_on_abort();
	load_module("stk_fixture");
	MUST(chdir("/tmp"));
}

#endif /* GUEST_GUEST_H */
