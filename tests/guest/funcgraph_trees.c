// SPDX-License-Identifier: GPL-2.0
/* Trees stay whole and right whatever their task does, and losses are counted. */
#include "lib/guest.h"

#define SLEEP_MS 300
#define SLEEPERS 300

static struct run *start(const char *arguments)
{
	return capture("funcgraph " FX_ONLY " %s", arguments);
}

/* Returns the tree of one sleep, and in *@measured what the fixture measured. */
static struct tree time_sleep(const char *flags, double *measured)
{
	struct run *run = start(format("%s fx_wait_outer", flags));
	struct fx_thread *sleeper = fx_park(1, 'S');

	let_pass(SLEEP_MS);
	fx_release(sleeper, 1);
	*measured = sleeper->us;
	return only_tree(stop(run));
}

TEST(sleep_counts)
{
	struct tree tree;
	double measured;

	NEED(TREE);
	tree = time_sleep("", &measured);
	ASSERT_STREQ(FX_WAIT_SHAPE, tree.shape);
	ASSERT_GE(call_of(tree, "fx_wait_inner").us, SLEEP_MS * 900);
	ASSERT_LE(call_of(tree, "fx_wait_inner").us, measured);
}

TEST(sleep_is_no_time_on_a_cpu)
{
	struct tree tree;
	double measured;

	NEED(TREE);
	NEED(OFF_CPU);
	tree = time_sleep("-C", &measured);
	ASSERT_STREQ(FX_WAIT_SHAPE, tree.shape);
	ASSERT_LE(tree.calls[0].us, measured - SLEEP_MS * 900);
}

TEST(migration)
{
	struct fx_thread *sleeper;
	struct tree tree;
	struct run *run;

	NEED(TREE);
	NEED_TWO_CPUS();
	run = start("fx_wait_outer");
	pin(0, 0);
	sleeper = fx_park(1, 'D');
	pin(sleeper->tid, 1);
	fx_release(sleeper, 1);
	tree = only_tree(stop(run));
	ASSERT_STREQ(FX_WAIT_SHAPE, tree.shape);
	ASSERT_EQ(0, tree.calls[0].cpu_in);
	ASSERT_EQ(1, call_of(tree, "fx_leaf").cpu_in);
	ASSERT_EQ(1, tree.calls[0].cpu_out);
}

TEST(recursion_makes_one_tree)
{
	const int depth = 100;
	struct tree tree;
	struct run *run;

	NEED(TREE);
	run = start("fx_descend");
	fx(FX_DESCEND, depth, 0);
	tree = only_tree(stop(run));
	ASSERT_EQ(depth + 1, tree.n);
	ASSERT_EQ(depth, call_of(tree, "fx_leaf").depth);
}

TEST(tail_call)
{
	struct run *run;

	NEED(TREE);
	run = start("fx_tail_root");
	fx(FX_TAIL, 0, 0);
	fx(FX_TAIL, 0, 0);
	ASSERT_EQ(2, count_shape(
			     trees_of(stop(run)),
			     "fx_tail_root(fx_tail_from(fx_tail_to) fx_leaf)"));
}

TEST(roots_in_interrupts_and_in_the_task_beneath)
{
	struct trees trees;
	struct run *run;

	NEED(TREE);
	NEED_PROBES_IN_HARDIRQ();
	run = start("'fx_*irq'");
	ASSERT_EQ(!is_real_time(), fx(FX_INTERRUPT, 25, 0) > 0);
	trees = trees_of(stop(run));
	ASSERT_EQ(25, count_shape(trees, "fx_hardirq(fx_irq_leaf)"));
	ASSERT_EQ(25, count_shape(trees, "fx_softirq(fx_irq_leaf)"));
	ASSERT_EQ(25, count_shape(trees, "fx_under_irq(fx_leaf)"));
	ASSERT_EQ(75, trees.n);
}

static int count_calls(struct trees trees, const char *name, int depth)
{
	int n = 0;

	for (int i = 0; i < trees.n; i++)
		for (int j = 0; j < trees.at[i].n; j++)
			n += trees.at[i].calls[j].depth == depth &&
			     !strcmp(trees.at[i].calls[j].name, name);
	return n;
}

/* Loopback traffic is received in a softirq, as soon as the sender allows those again. */
TEST(a_softirq_is_no_child_of_the_task_that_runs_it)
{
	struct trees trees;
	struct run *run;

	NEED(TREE);
	NEED_IPV4();
	run = start("--include ip_output --include ip_rcv udp_sendmsg");
	send_packets(20);
	trees = trees_of(stop(run));
	ASSERT_EQ(20, count_shape(trees, "udp_sendmsg(ip_output)"));
}

/* The compiler may have given the newer one a suffix, and left the older without callers. */
static const char *dispatcher(void)
{
	return matches(read_file("/proc/kallsyms"), " handle_softirqs") ?
		       "handle_softirqs" :
		       "__do_softirq";
}

/* It is entered in one context, and calls its handlers in another. */
TEST(softirq_dispatcher_has_its_handlers)
{
	struct trees trees;
	struct run *run;

	NEED(TREE);
	NEED_IPV4();
#ifdef __mips__
	SKIP(return, "on MIPS, a kprobe there would let interrupts in");
#endif
	run = start(format(
		"--include net_rx_action --include tasklet_action --include ip_rcv %s",
		dispatcher()));
	/* These run it from a task, and at the end of an interrupt. */
	send_packets(20);
	fx(FX_INTERRUPT, 20, 0);
	trees = trees_of(stop(run));
	ASSERT_GT(count_calls(trees, "net_rx_action", 1), 0);
	ASSERT_EQ(20, count_calls(trees, "ip_rcv", 2));
	ASSERT_EQ(20, count_calls(trees, "fx_softirq", 2));
	ASSERT_EQ(0, count_calls(trees, "fx_hardirq", 1));
}

TEST(root_in_an_nmi_is_counted_as_lost)
{
	struct run *run;

	NEED(TREE);
	NEED_NMI();
	run = start("fx_nmi");
	fx(FX_NMI, 10, 0);
	stop_lossy(run);
	ASSERT_EQ(10, run->events + run->lost);
	/* Once a kprobe has been optimised, it takes an NMI for its own trap. */
	SKIP_UNLESS(has_ftrace() || run->lost,
		    "the kprobe was optimised, and all 10 are shown");
	ASSERT_TRUE(run->lost == 10 || !has_ftrace());
	ASSERT_MATCH(run->err,
		     format("^stkctl: %ld or fewer events lost: .*NMI",
			    run->lost));
}

TEST(many_sleepers)
{
	/* The default buffer, and with it the room for open calls, shrinks with the memory. */
	bool is_small = sysconf(_SC_PHYS_PAGES) < (512 << 20) / getpagesize();
	struct fx_thread *sleepers;
	struct trees trees;
	struct run *run;

	NEED(TREE);
	/* Without ftrace, all of the fixture's functions share that room out. */
	is_small |= !hooks_every_function();
	run = start(is_small ? "--buffer 8M fx_wait_outer" : "fx_wait_outer");
	sleepers = fx_park(SLEEPERS, 'S');
	let_pass(SLEEP_MS);
	fx_release(sleepers, SLEEPERS);
	trees = trees_of(stop(run));
	ASSERT_EQ(SLEEPERS, count_shape(trees, FX_WAIT_SHAPE));
	for (int i = 0; i < trees.n; i++)
		ASSERT_THAT(trees.at[i].calls[0].us >= SLEEP_MS * 900,
			    "tree %d", i);
}

TEST(unfinished_at_the_end)
{
	struct fx_thread *sleeper;
	struct tree tree;
	struct run *run;

	NEED(TREE);
	run = start("fx_wait_outer");
	sleeper = fx_park(1, 'S');
	tree = only_tree(stop(run));
	fx_release(sleeper, 1);
	ASSERT_STREQ("fx_wait_outer(fx_wait_inner)", tree.shape);
	ASSERT_MATCH(tree.calls[0].closing, "unfinished");
	ASSERT_MATCH(tree.calls[1].closing, "unfinished");
}

TEST(unfinished_at_task_exit)
{
	const int exits = 5;
	struct trees trees;
	struct run *run;

	NEED(TREE);
	run = capture("funcgraph --include exit_files -p %d do_exit", getpid());
	fx_join(fx_start(exits, FX_CALLERS, 0), exits);
	/* They must come while the capture runs, not only at its end. */
	WAIT_UNTIL(count_of(peek(run), "unfinished") >= exits);
	trees = trees_of(stop(run));
	ASSERT_EQ(exits, count_shape(trees, "do_exit(exit_files)"));
	for (int i = 0; i < trees.n; i++) {
		ASSERT_MATCH(trees.at[i].calls[0].closing,
			     "unfinished, task exited");
		ASSERT_GE(trees.at[i].calls[1].us, 0);
	}
}

TEST(large_tree_is_whole)
{
	struct run *run;

	NEED(TREE);
	run = start("fx_caller_a");
	fx(FX_CALLERS, 5000, 0);
	ASSERT_EQ(1 + 5000, only_tree(stop(run)).n);
}

TEST(tree_too_large_counts_its_missing_calls)
{
	struct run *run;
	int shown;

	NEED(TREE);
	run = start("--buffer 64K fx_caller_a");
	fx(FX_CALLERS, 30000, 0);
	shown = only_tree(stop_lossy(run)).n;
	ASSERT_GT(run->lost, 0);
	ASSERT_EQ(1 + 30000, shown + run->lost);
	ASSERT_MATCH(run->out, format("/\\* %ld calls lost \\*/", run->lost));
}

TEST(too_many_open_trees_are_counted)
{
	const int sleepers = 600;
	struct run *run;

	NEED(TREE);
	run = capture("funcgraph -m 1 --buffer 256K fx_wait_outer");
	fx_release(fx_park(sleepers, 'S'), sleepers);
	ASSERT_GT(stop_lossy(run)->lost, 0);
	ASSERT_GT(run->events, 0);
	ASSERT_EQ(sleepers,
		  count_shape(trees_of(run), "fx_wait_outer") + run->lost);
	/* With a kretprobe for each function, that runs out first. */
	ASSERT_MATCH(
		run->err,
		format(hooks_every_function() ?
			       "^stkctl: %ld trees lost: too many were open" :
			       "^stkctl: %ld events lost: too many calls awaited",
		       run->lost));
}

TEST(full_ring_counts_its_losses)
{
	struct trees trees;
	struct run *run;

	NEED(TREE);
	run = start("--strict --buffer 16K fx_root");
	send_signal(run, SIGSTOP);
	for (int i = 0; i < 500; i++)
		fx(FX_TREE, 0, 0);
	finish(send_signal(send_signal(run, SIGCONT), SIGINT));
	trees = trees_of(run);
	ASSERT_EQ(3, run->status);
	ASSERT_GT(trees.n, 0);
	ASSERT_GT(run->lost, 0);
	ASSERT_EQ(500, count_shape(trees, FX_TREE_SHAPE) + run->lost);
	ASSERT_MATCH(run->err, "--buffer");
}

TEST(small_ring_wraps_without_damage)
{
	struct run *run;
	long calls;

	NEED(TREE);
	NEED_PROBES_IN_HARDIRQ();
	run = start("--buffer 16K fx_root");
	start_load();
	WAIT_UNTIL(count_of(peek(run), "fx_root") > 300);
	calls = stop_load();
	stop_lossy(run);
	ASSERT_EQ(calls, count_shape(trees_of(run), FX_TREE_SHAPE) + run->lost);
}

TEST(two_at_once)
{
	struct run *outer, *inner;

	NEED(TREE);
	outer = start("fx_root");
	inner = start("fx_quick");
	fx(FX_TREE, 0, 0);
	stop(outer);
	fx(FX_TREE, 0, 0);
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(outer).shape);
	ASSERT_EQ(2, count_shape(trees_of(stop(inner)),
				 "fx_quick(fx_leaf fx_leaf)"));
}

TEST_HARNESS_MAIN
