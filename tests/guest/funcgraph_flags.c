// SPDX-License-Identifier: GPL-2.0
/* funcgraph takes perf-tools' flags and its own, and prints function_graph's layout. */
#include "lib/guest.h"

/* What may be left of a delay once the cost of tracing is taken off. */
#define SLACK 0.8
#define SPIN_US 20000

static struct run *start(const char *flags)
{
	return capture("funcgraph " FX_ONLY " %s fx_root", flags);
}

/* One FX_TREE. */
static struct run *graph(const char *flags)
{
	struct run *run = start(flags);

	set_comm("graphed");
	fx(FX_TREE, 0, 0);
	return stop(run);
}

static char mark_for(double us)
{
	static const char marks[] = "\0+!#*@$";
	int level = 0;

	for (double limit = 10; level < 6 && us > limit; limit *= 10)
		level++;
	return marks[level];
}

TEST(layout)
{
	struct run *run;

	NEED(TREE);
	pin(0, 1);
	run = graph("");
	ASSERT_TRUE(starts_with(run->out, "Tracing \"fx_root\"..."));
	ASSERT_MATCH(run->out, "^ 1\\) {15}\\|  fx_root[^(]*\\(\\) \\{$");
	ASSERT_MATCH(run->out,
		     "^ 1\\) . [0-9.]+ us +\\| {6}fx_leaf[^(]*\\(\\);$");
	ASSERT_MATCH(
		run->out,
		"^ 1\\) . [0-9.]+ us +\\|  \\}\n\nEnding tracing\\.\\.\\.$");
	ASSERT_NULL(strchr(run->out, '\033'));
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(run).shape);
}

TEST(known_delays_and_their_marks)
{
	static const long spins[] = { 2000, 20000, 200000, 1100000 };
	double measured[COUNT_OF(spins)];
	struct trees trees;
	struct run *run;

	NEED(TREE);
	run = start("");
	for (int i = 0; i < COUNT_OF(spins); i++)
		measured[i] = fx_timed(FX_TREE, spins[i], 0);
	trees = trees_of(stop(run));
	ASSERT_EQ(COUNT_OF(spins), count_shape(trees, FX_TREE_SHAPE));
	for (int i = 0; i < trees.n; i++) {
		struct call spin = call_of(trees.at[i], "fx_spin");
		double slow = call_of(trees.at[i], "fx_slow").us;
		double root = trees.at[i].calls[0].us;

		ASSERT_GE(spin.us, SLACK * spins[i]);
		ASSERT_GE(slow, spin.us);
		/* Long durations print with fewer decimals. */
		ASSERT_GE(root + 1, slow + call_of(trees.at[i], "fx_quick").us);
		ASSERT_LE(root, measured[i]);
		ASSERT_EQ(mark_for(spin.us), spin.mark);
	}
}

TEST(duration)
{
	double since = now();
	struct run *run;

	NEED(TREE);
	run = succeed(start("-d 1"));
	ASSERT_GE(now() - since, 1.0);
	ASSERT_MATCH(run->out, "^Tracing \"fx_root\" for 1 seconds\\.\\.\\.$");
	ASSERT_EQ(0, run->events);
}

TEST(max_depth)
{
	NEED(TREE);
	ASSERT_STREQ("fx_root", only_tree(graph("-m 1")).shape);
	ASSERT_STREQ("fx_root(fx_slow fx_quick)",
		     only_tree(graph("-m2")).shape);
}

TEST(no_durations)
{
	struct run *run;

	NEED(TREE);
	run = graph("-D");
	ASSERT_NO_MATCH(run->out, " us ");
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(run).shape);
}

TEST(closing_comments)
{
	NEED(TREE);
	ASSERT_MATCH(call_of(only_tree(graph("-T")), "fx_quick").closing,
		     "\\} /\\* fx_quick.* \\*/$");
}

static void check_columns(struct __test_metadata *_metadata, const char *flags,
			  const char *expected)
{
	double since = now();
	struct run *run = graph(flags);
	const char *time = "^ *([0-9]+\\.[0-9]{6}) \\| +[0-9]+\\)";

	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(run).shape);
	ASSERT_EQ(!!strchr(expected, 'H'),
		  matches(run->out, "^#.*CPU.*DURATION.*FUNCTION CALLS"));
	ASSERT_EQ(!!strchr(expected, 'P'),
		  matches(run->out, format("graphed-%d +\\|", getpid())));
	ASSERT_EQ(!!strchr(expected, 't'), matches(run->out, time));
	if (strchr(expected, 't')) {
		ASSERT_GT(atof(extract(run->out, time)), since);
		ASSERT_LT(atof(extract(run->out, time)), now());
	}
}

TEST(headers_names_and_timestamps)
{
	NEED(TREE);
	check_columns(_metadata, "-H", "H");
	check_columns(_metadata, "-P", "P");
	check_columns(_metadata, "-t", "t");
	check_columns(_metadata, "-a", "HPt");
}

TEST(pid_and_tid)
{
	struct run *of_process, *of_thread;

	NEED(TREE);
	of_process = capture("funcgraph " FX_ONLY " -p %d fx_caller_a",
			     getpid());
	of_thread = capture("funcgraph " FX_ONLY " -L %d fx_caller_a",
			    getpid());
	fx(FX_CALLERS, 1, 0);
	fx_join(fx_start(2, FX_CALLERS, 2), 2);
	succeed(spawn("fxcall 3 0"));
	ASSERT_STREQ("fx_caller_a(fx_leaf)", only_tree(stop(of_thread)).shape);
	ASSERT_EQ(3, trees_of(stop(of_process)).n);
	ASSERT_EQ(2, count_shape(trees_of(of_process),
				 "fx_caller_a(fx_leaf fx_leaf)"));
}

TEST(slower_than)
{
	struct trees trees;
	struct run *run;
	int slow = 0;

	NEED(TREE);
	run = start("--slower-than 100ms");
	/* On a loaded host a call that should be quick may be slow too. */
	for (int i = 0; i < 50; i++)
		slow += fx_timed(FX_TREE, i == 25 ? 150000 : 0, 0) >= 100000;
	trees = trees_of(stop(run));
	ASSERT_GE(trees.n, 1);
	ASSERT_LE(trees.n, slow);
	/* The kernel drops the others: they are no events. */
	ASSERT_EQ(trees.n, run->events);
	for (int i = 0; i < trees.n; i++)
		ASSERT_THAT(trees.at[i].calls[0].us >= SLACK * 100000,
			    "tree %d", i);
}

TEST(return_values)
{
	struct trees trees;
	struct run *run;

	NEED(TREE);
	run = start("--retval");
	fx(FX_TREE, 0, 7);
	fx(FX_TREE, 0, -ENOENT);
	trees = trees_of(stop(run));
	ASSERT_EQ(2, trees.n);
	ASSERT_MATCH(trees.at[0].calls[0].closing, "= (0x)?7\\b");
	ASSERT_MATCH(trees.at[1].calls[0].closing, "ENOENT");
}

TEST(failing)
{
	static const int values[] = { 0, 1, -EINVAL, 4095, -4096, -EPERM };
	struct run *of_long, *of_int;

	NEED(TREE);
	of_long = start("--failing --retval");
	of_int = capture("funcgraph " FX_ONLY " --failing --retval fx_status");
	for (int i = 0; i < COUNT_OF(values); i++) {
		fx(FX_TREE, 0, values[i]);
		fx(FX_STATUS, values[i], 0);
	}
	ASSERT_EQ(2, count_shape(trees_of(stop(of_long)), FX_TREE_SHAPE));
	ASSERT_EQ(2, of_long->events);
	ASSERT_MATCH(trees_of(of_long).at[0].calls[0].closing, "EINVAL");
	ASSERT_EQ(2, stop(of_int)->events);
	ASSERT_MATCH(of_int->out, "fx_status.*EINVAL.*\n.*fx_status.*EPERM");
}

TEST(a_void_function_has_no_result)
{
	struct run *run;

	NEED(TREE);
	run = stkctl_try("funcgraph -d 1ms --failing fx_quick");
	ASSERT_EQ(1, run->status);
	ASSERT_MATCH(run->err, "it returns void");

	graph("--retval -o typed.stk");
	/* The recording has the types, without the file that they came from. */
	succeed(spawn("mv /lib/modules/stk_fixture.ko /tmp"));
	run = stkctl_try("report typed.stk");
	succeed(spawn("mv /tmp/stk_fixture.ko /lib/modules"));
	ASSERT_MATCH(run->out, "\\} /\\* fx_quick \\[stk_fixture\\] \\*/$");
	ASSERT_MATCH(run->out, "fx_root \\[stk_fixture\\] = 0x0 \\*/$");
}

TEST(callers_stack)
{
	struct run *run;

	NEED(TREE);
	run = graph("--stack");
	ASSERT_MATCH(run->out, "fx_serve.*\n.*fx_ioctl(.*\n)+.*fx_root.*\\{$");
	ASSERT_STREQ(FX_TREE_SHAPE, only_tree(run).shape);
}

TEST(summary)
{
	double measured = 0, longest = 0, total, self, median, p99, max;
	struct run *run;
	int calls;

	NEED(TREE);
	run = start("--summary");
	for (int i = 0; i < 10; i++) {
		double us = fx_timed(FX_TREE, i ? SPIN_US : 10 * SPIN_US, 0);

		measured += us;
		longest = us > longest ? us : longest;
	}
	ASSERT_EQ(6, sscanf(extract(stop(run)->out, "^(.*)  fx_root( .*)?$"),
			    "%d %lf %lf %lf %lf %lf", &calls, &total, &self,
			    &median, &p99, &max));
	ASSERT_EQ(10, calls);
	ASSERT_GE(total, SLACK * 19 * SPIN_US);
	ASSERT_LE(total, measured);
	ASSERT_LE(self, total - SLACK * 19 * SPIN_US);
	ASSERT_GE(median, SLACK * SPIN_US);
	ASSERT_LT(median, p99);
	ASSERT_GE(p99, SLACK * 10 * SPIN_US);
	ASSERT_GE(max, SLACK * 10 * SPIN_US);
	ASSERT_LE(max, longest);
	ASSERT_MATCH(run->out, "^ +20 .*[0-9] {6}fx_leaf");

	for_each_line(line, run->out)
		if (strstr(line, " -> "))
			calls -= atoi(strchr(line, ':') + 1);
	ASSERT_EQ(0, calls);
}

TEST(include)
{
	struct run *run;

	NEED(TREE);
	run = capture(
		"funcgraph --include fx_spin --include 'fx_lea?' fx_root");
	fx(FX_TREE, 0, 0);
	ASSERT_STREQ("fx_root(fx_spin fx_leaf fx_leaf)",
		     only_tree(stop(run)).shape);
}

TEST(exclude)
{
	NEED(TREE);
	ASSERT_STREQ("fx_root(fx_quick(fx_leaf fx_leaf))",
		     only_tree(graph("--exclude 'fx_slo*'")).shape);
}

TEST(root_alone_where_children_cannot_be_found)
{
	struct run *run;

	NEED(TREE);
	SKIP_UNLESS(!has_feature(STK_FEATURE_ALL_CHILDREN),
		    "this kernel can find children");
	run = capture("funcgraph fx_root");
	fx(FX_TREE, 2000, 0);
	ASSERT_STREQ("fx_root", only_tree(stop(run)).shape);
	ASSERT_GE(only_tree(run).calls[0].us, SLACK * 2000);
	ASSERT_MATCH(run->err, "^stkctl: .*root alone.*--include.*CONFIG_");
	ASSERT_NO_MATCH(graph("")->err, "alone");
}

TEST_HARNESS_MAIN
