// SPDX-License-Identifier: GPL-2.0
/* What stk prints when a guest really crashes. Such a guest can't report, so this reads its console. */
#include "kselftest_harness.h"

#include <limits.h>

#include "lib/run.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 550

#define TREES \
	"stkctl funcgraph --black-box --include \"fx_*\" fx_crash_outer fx_caller_a"
#define HITS "stkctl trace --black-box --arg \\$arg1 fx_caller_b"

#define CALLERS "fx_crash_inner\nfx_crash_middle\nfx_crash_outer\n"

/* Leaves stk's lines of the console, without their prefix, offsets and modules. */
static const char *crash(const char *command)
{
	char top[PATH_MAX];

	if (!getcwd(top, sizeof(top)))
		abort();
	return run("%s/scripts/guest --with stk,fixtures,stkctl,tools --log log "
		   "'insmod /lib/modules/stk_fixture.ko; %s' >/dev/null 2>&1; "
		   "sed -n -E 's/(\\.cold)?\\+0x[0-9a-f/x]+| \\[stk_fixture\\]//g; s/^(\\[[^]]*\\] *)*stk: +//p' log",
		   top, command)
		->out;
}

TEST(an_oops_shows_its_callers_and_both_captures)
{
	const char *console = crash(
		TREES " -- " HITS
		      " -- sh -c \"fxcall 1 0; fxcall 0 7; fxcall crash 1\"");

	EXPECT_HAS("the stack, with its real callers:\n" CALLERS, console);
	EXPECT_HAS(
		"fx_crash_outer() {\nfx_crash_middle() {\nfx_crash_inner() {\nfx_leaf() = ",
		console);
	EXPECT_HAS("fx_caller_a() = ", console);
	EXPECT_HAS("capture 2", console);
	EXPECT_HAS(": fx_caller_b <-fx_run_callers 0x7\n", console);
	/* The panic that follows does not say it again. */
	EXPECT_EQ(NULL,
		  strstr(strstr(console, "capture 2") ?: "", "capture 1"));
}

TEST(a_warning_and_a_panic_in_an_interrupt_do_too)
{
	const char *console = crash(
		TREES " --all -- sh -c \"fxcall crash 0; fxcall crash 3\"");

	EXPECT_HAS(CALLERS "fx_run_crash\n", console);
	EXPECT_HAS(CALLERS "fx_crash_interrupt\n", console);
	EXPECT_HAS("is open in an interrupt", console);
	EXPECT_HAS("fx_crash_outer() = ", console);
}

TEST_HARNESS_MAIN
