// SPDX-License-Identifier: GPL-2.0
/*
 * What stk prints when a guest really crashes, and what its memory then holds. Such a guest can't
 * report, so this reads its console. KERNEL or KDIR chooses the kernel.
 */
#include "kselftest_harness.h"

#include <limits.h>

#include "lib/run.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 550

#define TREES \
	"stkctl funcgraph --black-box --include \"fx_*\" fx_crash_outer fx_caller_a"
#define HITS "stkctl trace -o /t.stk --stack --arg \\$arg1 fx_caller_b"
#define ENDED \
	"stkctl trace fx_leaf -- fxcall 1 0; stkctl trace fx_leaf -- sh -c \"kill -9 \\$PPID\"; sleep 1; "

#define LOAD "insmod /lib/modules/stk_fixture.ko; "

#define CALLERS "fx_crash_inner\nfx_crash_middle\nfx_crash_outer\n"

/* Leaves stk's lines of the console, without their prefix, offsets and modules. */
static const char *crash(const char *command)
{
	char top[PATH_MAX];

	if (!getcwd(top, sizeof(top)))
		abort();
	return run("rm -f core *.stk; %s/scripts/guest --with stk,fixtures,stkctl,tools --log log "
		   "--memory 512M --at-end 'dump-guest-memory core' "
		   "'" LOAD "%s' >/dev/null 2>&1; "
		   "sed -n -E 's/(\\.cold)?\\+0x[0-9a-f/x]+| \\[stk_fixture\\]//g; s/^(\\[[^]]*\\] *)*stk: +//p' log",
		   top, command)
		->out;
}

/* The names in a recording's trees and stacks, one a line. */
static const char *names_in(const char *path)
{
	return run("$STKCTL report %s | sed -E 's/^.*\\| +|^ => | \\[stk_fixture\\]//g'",
		   path)
		->out;
}

#define OPEN_TREE \
	"fx_crash_outer() {\nfx_crash_middle() {\nfx_crash_inner() {\nfx_leaf()"

TEST(an_oops_shows_its_callers_and_both_captures)
{
	const char *console = crash(
		ENDED TREES
		" -- " HITS
		" -- sh -c \"fxcall 1 0; fxcall 0 7; sleep 1; fxcall crash 1\"");

	EXPECT_HAS("the stack, with its real callers:\n" CALLERS, console);
	EXPECT_HAS(OPEN_TREE " = ", console);
	EXPECT_HAS("fx_caller_a() = ", console);
	EXPECT_HAS("capture 2", console);
	EXPECT_HAS(": fx_caller_b <-fx_run_callers 0x7 at fx_caller_b",
		   console);
	/* The panic that follows does not say it again. */
	EXPECT_EQ(NULL,
		  strstr(strstr(console, "capture 2") ?: "", "capture 1"));

	EXPECT_EQ(0, run("$STKCTL recover core")->status);
	EXPECT_STREQ("recovered-2.stk\nrecovered.stk\n", run("ls *.stk")->out);
	EXPECT_HAS("fx_caller_a() {\nfx_leaf();\n}\n" OPEN_TREE,
		   names_in("recovered.stk"));
	/* stkctl had read this one. The last name is the kernel's own. */
	EXPECT_HAS("$arg1=0x7\nfx_caller_b\nfx_run_callers\n",
		   names_in("recovered-2.stk"));
	EXPECT_HAS("sys_ioctl\n", names_in("recovered-2.stk"));
}

TEST(a_warning_and_a_panic_in_an_interrupt_do_too)
{
	const char *console = crash(
		TREES " --all -- sh -c \"fxcall crash 0; fxcall crash 3\"");

	EXPECT_HAS(CALLERS "fx_run_crash\n", console);
	EXPECT_HAS(CALLERS "fx_crash_interrupt\n", console);
	EXPECT_HAS("is open in an interrupt", console);
	EXPECT_HAS("fx_crash_outer() = ", console);

	EXPECT_HAS("1 trees were still open", run("$STKCTL recover core")->err);
	EXPECT_HAS("}\n" OPEN_TREE, names_in("recovered.stk"));
}

/* With every function hooked, the calls that print the oops must not crowd out the rest. */
TEST(a_module_that_came_later_has_its_names_and_last_calls)
{
	const char *console = crash(
		"rmmod stk_fixture; stkctl funcgraph fx_crash_outer -- sh -c \"" LOAD
		"fxcall crash 1\"");

	EXPECT_HAS(OPEN_TREE " = ", console);
	EXPECT_EQ(NULL, strstr(console, "vprintk_emit"));
	EXPECT_HAS(" events, 0 lost", run("$STKCTL recover core")->err);
	EXPECT_HAS(OPEN_TREE, names_in("recovered.stk"));
}

/* Random bytes go over three parts of the ring, through stkctl's mapping of it. */
TEST(a_damaged_ring_harms_neither)
{
	const char *console = crash(
		"cat >/damage <<\"E\"\n"
		"taskset 1 fxcall 0 40\n"
		"at=$(sed -n \"/rw-s 00000000.*stk/s/-.*//p\" /proc/$PPID/maps)\n"
		"for block in 18 23 28; do dd if=/dev/urandom of=/proc/$PPID/mem bs=256 count=1 conv=notrunc "
		"seek=$((0x$at / 256 + block)); done\n"
		"fxcall crash 2\n"
		"E\n"
		"stkctl trace --black-box --buffer 4K fx_leaf -- sh /damage");
	const struct result *result;

	EXPECT_HAS("41 events; the newest:\n", console);
	EXPECT_HAS(": fx_leaf <-fx_crash_inner\n", console);
	result = run("$STKCTL recover core");
	EXPECT_HAS("buffers are damaged", result->err);
	EXPECT_HAS("fx_leaf <-fx_crash_inner\n", names_in("recovered.stk"));
}

TEST_HARNESS_MAIN
