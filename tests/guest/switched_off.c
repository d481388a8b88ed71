// SPDX-License-Identifier: GPL-2.0
/* With ftrace or kprobes switched off, a capture is refused or still exact. */
#include "lib/guest.h"

/* FX_TREE is one event for each. Which of them need a switch varies. */
enum {
	AT_ENTRY,
	AT_RETURN,
	AS_TREE,
	CAPTURES
};

static const char *const captures[CAPTURES] = {
	[AT_ENTRY] = "stackcount fx_root",
	[AT_RETURN] = "stackcount r:fx_root",
	[AS_TREE] = "funcgraph " FX_ONLY " fx_root",
};

static struct run *attempt(const char *arguments)
{
	struct run *run = spawn("exec stkctl %s", arguments);

	if (arms(run)) {
		fx(FX_TREE, 0, 0);
		send_signal(run, SIGINT);
	}
	return finish(run);
}

/* @path is a switch that is off. This switches it on again. @refused may be -1, for none. */
static void check_switch(struct __test_metadata *_metadata, const char *path,
			 const char *cure, int refused)
{
	struct run *runs[CAPTURES];

	/* The checks come later, so that a failure leaves the switch on. */
	for (int i = 0; i < CAPTURES; i++)
		runs[i] = attempt(captures[i]);
	write_file(path, "1");

	if (refused >= 0)
		ASSERT_EQ(1, runs[refused]->status);
	for (int i = 0; i < CAPTURES; i++) {
		if (runs[i]->status) {
			ASSERT_EQ(1, runs[i]->status);
			ASSERT_EQ(1, count_of(runs[i]->err, "\n"));
			ASSERT_MATCH(runs[i]->err, cure);
		} else {
			ASSERT_EQ(1, runs[i]->events);
		}
	}
	ASSERT_EQ(0, module_references("stk"));

	/* The cure must work without loading stk again. */
	for (int i = 0; i < CAPTURES; i++)
		runs[i] = attempt(captures[i]);
	ASSERT_EQ(1, runs[AT_ENTRY]->events);
	ASSERT_EQ(1, runs[AT_RETURN]->events);
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(runs[AS_TREE]).shape);
}

/* The module tries its way of timing calls at the first use, and only then. */
static void forget_earlier_captures(void)
{
	unload_module("stk");
	load_module("stk");
}

TEST(ftrace)
{
	NEED(TREE);
	SKIP_UNLESS(has_ftrace(), "there is no ftrace");
	forget_earlier_captures();
	SKIP_UNLESS(try_write(FTRACE_ENABLED, "0"),
		    "this kernel can't switch ftrace off");
	check_switch(_metadata, FTRACE_ENABLED, "ftrace_enabled", AT_ENTRY);
}

TEST(ftrace_at_load)
{
	NEED(TREE);
	SKIP_UNLESS(has_ftrace(), "there is no ftrace");
	SKIP_UNLESS(try_write(FTRACE_ENABLED, "0"),
		    "this kernel can't switch ftrace off");
	forget_earlier_captures();
	check_switch(_metadata, FTRACE_ENABLED, "ftrace_enabled", AT_ENTRY);
}

TEST(ftrace_under_a_kprobe)
{
	struct run *run;
	bool switched;

	NEED(RETURN);
	SKIP_UNLESS(has_ftrace(), "there is no ftrace");
	SKIP_UNLESS(strverscmp(read_file("/proc/sys/kernel/osrelease"),
			       "5.5") >= 0,
		    "this kernel lets ftrace be switched off under a hook");
	run = spawn("exec stkctl %s", captures[AT_RETURN]);
	ASSERT_TRUE(arms(run));
	switched = try_write(FTRACE_ENABLED, "0");
	fx(FX_TREE, 0, 0);
	if (switched)
		write_file(FTRACE_ENABLED, "1");
	send_signal(run, SIGINT);
	ASSERT_EQ(1, finish(run)->events);
}

/* A site that loses its hook while ftrace is off keeps a flag, which later shuts ftrace down. */
TEST(captures_keep_their_hooks_while_ftrace_is_off)
{
	struct run *first, *second;
	bool switched, kept = true;

	NEED(TREE);
	NEED_EVERY_FUNCTION();
	NEED_LIST_OF_KPROBES();
	first = capture("funcgraph --kprobes " FX_ONLY " fx_caller_a");
	second = capture("%s", captures[AS_TREE]);
	WAIT_UNTIL(count_kprobes("stk_dummy_child") == 1);
	switched = try_write(FTRACE_ENABLED, "0");
	for (int i = 0; switched && kept && i < 100; i++) {
		let_pass(50);
		kept = count_kprobes("stk_dummy_child") == 1;
	}
	write_file(FTRACE_ENABLED, "1");
	stop_lossy(second);
	stop_lossy(first);
	SKIP_UNLESS(switched, "this kernel keeps ftrace on under a hook");
	ASSERT_TRUE(kept);
}

TEST(narrowing_waits_for_ftrace)
{
	bool switched, in_time, waited;
	struct run *run;
	double since;

	NEED_EVERY_FUNCTION();
	run = capture("funcgraph --narrow fx_root");
	since = now();
	fx_unpreempted(FX_TREE, 0, 0);
	switched = try_write(FTRACE_ENABLED, "0");
	in_time = now() - since < 1;
	let_pass(switched ? 2500 : 0);
	waited = !matches(peek_errors(run), "narrowed");
	write_file(FTRACE_ENABLED, "1");
	WAIT_UNTIL(matches(peek_errors(run), "narrowed"));
	fx_unpreempted(FX_TREE, 0, 0);
	ASSERT_EQ(2, count_shape(trees_of(stop_lossy(run)), FX_TREE_SHAPE));
	SKIP_UNLESS(switched, "this kernel keeps ftrace on under a hook");
	SKIP_UNLESS(in_time, "the guest was too slow to switch in time");
	ASSERT_TRUE(waited);
}

TEST(kprobes)
{
	const char *path = DEBUGFS "kprobes/enabled";

	NEED(TREE);
	SKIP_UNLESS(exists(path), "there is no debugfs");
	forget_earlier_captures();
	write_file(path, "0");
	check_switch(_metadata, path, path, AT_RETURN);
}

/* Some kernels catch no return from a breakpoint. */
TEST(kprobe_optimisation)
{
	const char *path = "/proc/sys/debug/kprobes-optimization";

	NEED(TREE);
	SKIP_UNLESS(exists(path), "this kernel optimises no kprobes");
	/* Once with the module's first trial behind it, and once before. */
	ASSERT_EQ(1, attempt(captures[AS_TREE])->events);
	write_file(path, "0");
	check_switch(_metadata, path, "debug.kprobes-optimization=1", -1);
	write_file(path, "0");
	forget_earlier_captures();
	check_switch(_metadata, path, "debug.kprobes-optimization=1", -1);
}

TEST(kprobes_under_a_capture)
{
	const char *path = DEBUGFS "kprobes/enabled";
	struct run *run;

	NEED(RETURN);
	SKIP_UNLESS(exists(path), "there is no debugfs");
	run = capture("%s", captures[AT_RETURN]);
	write_file(path, "1");
	fx(FX_TREE, 0, 0);
	write_file(path, "0");
	fx(FX_TREE, 0, 0);
	write_file(path, "1");
	ASSERT_EQ(1, stop_lossy(run)->events);
	ASSERT_EQ(1, run->lost);
	ASSERT_MATCH(run->err, "switched off during the capture");
}

/* Up to Linux 5.10, even the calls that ftrace hooks are timed from a kprobe. */
TEST(kprobes_under_a_tree)
{
	const char *path = DEBUGFS "kprobes/enabled";
	struct run *run;

	NEED(TREE);
	SKIP_UNLESS(exists(path), "there is no debugfs");
	run = capture("%s", captures[AS_TREE]);
	write_file(path, "0");
	fx(FX_TREE, 0, 0);
	write_file(path, "1");
	if (!stop_lossy(run)->events) {
		ASSERT_MATCH(run->err, "switched off during the capture");
		return;
	}
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(run).shape);
}

/* These have no hook, but a kprobe of the module's own serves them. */
static void check_helper(struct __test_metadata *_metadata,
			 const char *arguments)
{
	const char *path = DEBUGFS "kprobes/enabled";
	struct run *running, *refused;

	SKIP_UNLESS(exists(path), "there is no debugfs");
	running = capture("%s", arguments);
	write_file(path, "0");
	refused = attempt(arguments);
	write_file(path, "1");
	ASSERT_MATCH(stop_lossy(running)->err,
		     "switched off during the capture");
	ASSERT_EQ(1, refused->status);
	ASSERT_MATCH(refused->err, path);
}

TEST(kprobe_on_mappings)
{
	NEED(EVENT_USTACK);
	NEED(CLOCK);
	check_helper(_metadata, "profile");
}

TEST(kprobe_under_a_watchpoint)
{
	NEED(WATCHPOINT);
#ifndef __aarch64__
	SKIP(return, "only arm64 needs a kprobe for a watchpoint");
#endif
	check_helper(_metadata,
		     format("stat mem:%#llx/4",
			    (unsigned long long)symbol_address("fx_root")));
}

TEST(kprobe_on_forks)
{
	NEED(CLOCK);
	SKIP_UNLESS(strstr(feature_of(STK_FEATURE_OFFSPRING).method ?: "",
			   "kprobe"),
		    "no kprobe follows forks on this kernel");
	check_helper(_metadata, "profile -K -- sleep 1000");
}

TEST_HARNESS_MAIN
