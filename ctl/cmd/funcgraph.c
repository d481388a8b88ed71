// SPDX-License-Identifier: GPL-2.0
/* funcgraph: what this function calls, and for how long. */
#include "cmd/options.h"
#include "util/parse.h"

/* They run around an interrupt, while the kernel does not count it as one. */
static const char *const irq_edges[] = {
	"irq_enter",
	"irq_enter_rcu",
	"irq_exit",
	"irq_exit_rcu",
	"irqentry_exit_cond_resched",
	"raw_irqentry_exit_cond_resched",
	"dynamic_irqentry_exit_cond_resched",
	"preempt_schedule_irq",
	"__hrtimer_rearm_deferred",
	/* Before Linux 5.8, x86 has these around the ones above. */
	"smp_*_interrupt",
	"do_IRQ",
};

static int set_all(struct job *job, const struct opt *opt, const char *value)
{
	settings_set(&job->settings, "headers", "1");
	settings_set(&job->settings, "proc", "1");
	settings_set(&job->settings, "abstime", "1");
	return 0;
}

static int set_depth(struct job *job, const struct opt *opt, const char *value)
{
	u64 depth;

	if (!parse_number(value, &depth) || depth > STK_MAX_DEPTH)
		return fail_usage(
			"'%s' is not a depth; give 1 to %d, or 0 for all",
			value, STK_MAX_DEPTH);
	job->spec.tree.depth = depth;
	return 0;
}

static int set_slower(struct job *job, const struct opt *opt, const char *value)
{
	return opt_time(job, opt, value, &job->spec.tree.slower_than);
}

static int add_include(struct job *job, const struct opt *opt,
		       const char *value)
{
	settings_append(&job->settings, opt->name, ' ', value);
	return job_add_target(job, value, STK_HOOK_CHILD,
			      TARGET_FUNCTION | TARGET_PARTS);
}

static int add_exclude(struct job *job, const struct opt *opt,
		       const char *value)
{
	return job_add_target(job, value, STK_HOOK_EXCLUDE,
			      TARGET_FUNCTION | TARGET_PARTS);
}

static const struct opt options[] = {
	{ 'm', "max-depth", "N", "Levels to show; 1 is the root", set_depth },
	{ 'a', "all-columns", NULL, "The same as -HPt", set_all },
	OPT_FLAG('C', "on-cpu", "Count only the time on a CPU"),
	OPT_FLAG('D', "no-durations", "Leave out the durations"),
	OPT_FLAG('H', "headers", "Print column headers"),
	OPT_FLAG('P', "proc", "Show the task's name and id"),
	OPT_FLAG('t', "abstime", "Show timestamps"),
	OPT_FLAG('T', "tail", "Name the function at its closing brace"),
	{ 0, "slower-than", "TIME", "Only calls that took longer", set_slower },
	OPT_FLAG(0, "failing", "Only calls that returned an error"),
	OPT_FLAG(0, "retval", "Show return values"),
	OPT_FLAG(0, "stack", "Show the callers above each tree"),
	OPT_FLAG(0, "summary", "Merge all trees into one table"),
	{ 0, "include", "PATTERN", "Time only these children", add_include },
	{ 0, "exclude", "PATTERN", "Leave these children out", add_exclude },
	OPT_FLAG(0, "narrow", "Unhook what was not seen in the first second"),
	OPT_FLAG(0, "raw-times", "Leave the cost of tracing in durations"),
	OPT_LETTER('p', "pid"),
	OPT_LETTER('L', "tid"),
	OPT_LETTER('d', "duration"),
	{}
};

static int check_summary(const struct job *job)
{
	if (job_has(job, "summary") &&
	    (job_has(job, "stack") || job_folds(job)))
		return fail_usage(
			"--summary goes with none of --stack, --folded and --flame; choose one");
	return 0;
}

static void describe_capture(struct job *job)
{
	struct capture_spec *spec = &job->spec;

	spec->sink = STK_SINK_RING;
	spec->collect = STK_COLLECT_COMM | STK_COLLECT_TGID | STK_COLLECT_TID;
	if (job_has(job, "stack"))
		spec->collect |= STK_COLLECT_KSTACK;
	/* Printing a tree of write() must not make another. */
	spec->filter.not_self = true;
	spec->tree.depth = spec->tree.depth ?: STK_MAX_DEPTH;
	spec->tree.off_cpu = job_has(job, "on-cpu");
	spec->tree.failing = job_has(job, "failing");
	spec->tree.raw_times = job_has(job, "raw-times");
}

static int choose_children(struct job *job)
{
	struct tree_spec *tree = &job->spec.tree;
	size_t i;
	int err;

	err = info_require(&job->info, STK_FEATURE_TREE);
	if (!err && !tree->raw_times)
		job_can_use(job, STK_FEATURE_COST,
			    "durations include the cost of tracing");
	if (err || tree->depth == 1)
		return err;
	if (!job_has(job, "include")) {
		if (!job_can_use(
			    job, STK_FEATURE_ALL_CHILDREN,
			    "timing the root alone; name its children with --include"))
			return 0;
		tree->all_children = true;
		/* In every other case, only the children are hooked anyway. */
		tree->narrow = job_has(job, "narrow");
	}
	for (i = 0; !err && i < ARRAY_SIZE(irq_edges); i++)
		err = job_add_target(job, irq_edges[i], STK_HOOK_IRQ_EDGE,
				     TARGET_OPTIONAL | TARGET_PARTS);
	return err;
}

/* The first hook on a function decides its kind. */
static int compare_targets(const void *left, const void *right)
{
	static const int rank[] = {
		[STK_HOOK_ENTRY] = 0,
		[STK_HOOK_IRQ_EDGE] = 1,
		[STK_HOOK_EXCLUDE] = 2,
		[STK_HOOK_CHILD] = 3,
	};
	const struct target *a = left, *b = right;

	return rank[a->kind] - rank[b->kind] ?: strcmp(a->text, b->text);
}

static int run(struct job *job)
{
	int err = job_expect_operands(job, 1, 1) ?: check_summary(job);

	if (err)
		return err;
	settings_set(&job->settings, "targets", job->operands[0]);
	describe_capture(job);

	err = job_add_target(job, job->operands[0], STK_HOOK_ENTRY,
			     TARGET_FUNCTION);
	err = err ?: job_connect(job) ?: choose_children(job);
	if (err)
		return err;
	buf_sort(&job->targets, sizeof(struct target), compare_targets);
	return job_capture(job);
}

const struct command funcgraph_command = {
	.name = "funcgraph",
	.summary = "Show what a kernel function calls, and for how long",
	.operands = "FUNCTION",
	.examples =
		"  stkctl funcgraph -m3 ip_rcv                     three levels, until Ctrl-C\n"
		"  stkctl funcgraph --slower-than 10ms vfs_read    only the slow calls\n"
		"  stkctl funcgraph --failing --retval vfs_open    where an error comes from\n"
		"  stkctl funcgraph -d 5 --summary tcp_sendmsg     five seconds in one table\n"
		"  stkctl funcgraph -P do_nanosleep -- sleep 0.1   one program\n",
	.options = { options, filter_options, output_options, capture_options },
	.runs_program = true,
	.has_symlink = true,
	.run = run,
};
