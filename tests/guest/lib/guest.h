/* SPDX-License-Identifier: GPL-2.0 */
/* What a guest test program includes: the harness, the library, and set-up. */
#ifndef GUEST_GUEST_H
#define GUEST_GUEST_H

#include "kselftest_harness.h"

#include "dump.h"
#include "fx.h"
#include "json.h"
#include "kallsyms.h"
#include "netlink.h"
#include "recording.h"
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

/* Within @part of @truth. */
#define ASSERT_NEAR(value, truth, part)                          \
	ASSERT_THAT(labs((value) - (truth)) <= (truth) * (part), \
		    "%ld, not %ld", (long)(value), (long)(truth))

#define SKIP_UNLESS(condition, reason)              \
	do {                                        \
		if (!(condition))                   \
			SKIP(return, "%s", reason); \
	} while (0)

#define NEED(feature)                                   \
	SKIP_UNLESS(has_feature(STK_FEATURE_##feature), \
		    "this kernel lacks the feature " #feature)

/* Otherwise funcgraph finds children in the code, if it does. */
#define hooks_every_function() (!feature_of(STK_FEATURE_ALL_CHILDREN).needs)
#define NEED_EVERY_FUNCTION()               \
	SKIP_UNLESS(hooks_every_function(), \
		    "trees can't hook every function on this kernel")

#define NEED_LIST_OF_HOOKS() \
	SKIP_UNLESS(has_ftrace(), "only ftrace's list of hooks is looked at")

#define NEED_LIST_OF_KPROBES()                      \
	SKIP_UNLESS(exists(DEBUGFS "kprobes/list"), \
		    "there is no list of kprobes")

#define NEED_CGROUP2()                                     \
	SKIP_UNLESS(has_feature(STK_FEATURE_CGROUP) &&     \
			    exists(CGROUP "cgroup.procs"), \
		    "there is no cgroup2")

#define NEED_MANY_SAMPLES()                           \
	SKIP_UNLESS(                                  \
		!feature_of(STK_FEATURE_CLOCK).needs, \
		"the ticks give too few samples to hit so short a function")

#define NEED_IPV4() SKIP_UNLESS(has_ipv4(), "this kernel has no IPv4")

#define is_real_time() matches(read_file("/proc/version"), "PREEMPT[_ ]RT")
#define has_two_cpus() (sysconf(_SC_NPROCESSORS_ONLN) > 1)
#define NEED_TWO_CPUS() SKIP_UNLESS(has_two_cpus(), "this machine has one CPU")

#ifdef __mips__
#define NEED_PROBES_IN_HARDIRQ() \
	SKIP(return, "on MIPS, stk stops probing what runs with interrupts off")
#else
#define NEED_PROBES_IN_HARDIRQ() ((void)0)
#endif

#ifdef __i386__
#define NEED_PARAMETERS() \
	SKIP(return, "stkctl does not know where i386 passes parameters")
#else
#define NEED_PARAMETERS() ((void)0)
#endif

#define NEED_NMI()                                   \
	SKIP_UNLESS(fx(FX_NMI, 0, 0) != -EOPNOTSUPP, \
		    "the fixture can raise an NMI only on x86")

#define NEED_PEERS()                                             \
	SKIP_UNLESS(                                             \
		matches(read_file("/proc/sys/kernel/osrelease"), \
			"^6\\.1\\..*-amd64$"),                   \
		"perf and bpftrace are run only on Debian's 6.1 for x86-64")

/* A program that defines NO_SHORTCUTS gets the kernel as it was booted. */
static void __attribute__((constructor)) guest_set_up(void)
{
	show_runs_on_abort();
	load_module("stk_fixture");
	MUST(chdir("/tmp"));
#ifndef NO_SHORTCUTS
	/* Short grace periods also leave less time to hide a use after free. */
	try_write("/sys/kernel/rcu_expedited", "1");
	freeze_kallsyms();
#endif
}

#endif /* GUEST_GUEST_H */
