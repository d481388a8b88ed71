// SPDX-License-Identifier: GPL-2.0
/* funcgraph: what this function calls, and for how long. */
#include "cli/trees.h"

static int set_all(struct job *job, const struct opt *opt, const char *value)
{
	settings_set(&job->settings, "headers", "1");
	settings_set(&job->settings, "proc", "1");
	settings_set(&job->settings, "abstime", "1");
	return 0;
}

static const struct opt options[] = {
	{ 'm', "max-depth", "N", "Levels to show; 1 is the root",
	  opt_set_depth },
	{ 'a', "all-columns", NULL, "The same as -HPt", set_all },
	OPT_FLAG('C', "on-cpu", "Count only the time on a CPU"),
	OPT_FLAG('D', "no-durations", "Leave out the durations"),
	OPT_FLAG('H', "headers", "Print column headers"),
	OPT_FLAG('P', "proc", "Show the task's name and id"),
	OPT_FLAG('t', "abstime", "Show timestamps"),
	OPT_FLAG('T', "tail", "Name the function at its closing brace"),
	{ 0, "slower-than", "TIME", "Only calls that took longer",
	  opt_set_slower },
	OPT_FLAG(0, "failing", "Only calls that returned an error"),
	OPT_FLAG(0, "retval", "Show return values"),
	OPT_WHY,
	{ 0, "step", "FUNCTION", "Show which of its lines ran", opt_add_step },
	{ 0, "arg", "EXPR", "Show this value of the root; may repeat",
	  opt_add_argument },
	OPT_FLAG(0, "args", "Show the parameters of every call"),
	{ 0, "filter", "EXPR", "Only trees whose root passes this",
	  opt_set_filter },
	OPT_FLAG(0, "stack", "Show the callers above each tree"),
	OPT_FLAG(0, "lines", "Show where each call was made"),
	OPT_SYSROOT,
	OPT_FLAG(0, "summary", "Merge all trees into one table"),
	{ 0, "include", "PATTERN", "Time only these children",
	  opt_add_include },
	{ 0, "exclude", "PATTERN", "Leave these children out",
	  opt_add_exclude },
	OPT_FLAG(0, "narrow", "Unhook what was not seen in the first second"),
	OPT_FLAG(0, "kprobes",
		 "Hook only what the code calls, as without ftrace"),
	OPT_FLAG(0, "raw-times", "Leave the cost of tracing in durations"),
	OPT_BLACK_BOX,
	OPT_LETTER('p', "pid"),
	OPT_LETTER('L', "tid"),
	OPT_LETTER('d', "duration"),
	{}
};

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
	spec->tree.arguments = job_has(job, "args");
	spec->tree.steps = job_has(job, "step");
	/* A recording of results may be asked --why later. */
	spec->tree.callers = job_has(job, "lines") || job_has(job, "why") ||
			     (job->output &&
			      (job_has(job, "retval") || spec->tree.failing));
	job->probe_spec.has_roots = true;
	job->probe_spec.describes = job->probe_spec.arguments.size;
	if (job->probe_spec.describes)
		spec->collect |= STK_COLLECT_HIT;
	job->probe_spec.failing = spec->tree.failing;
	spec->tree.raw_times = job_has(job, "raw-times");
}

static int run(struct job *job)
{
	int err;

	if (job_has(job, "why")) {
		settings_set(&job->settings, "failing", "1");
		settings_set(&job->settings, "retval", "1");
	}
	if (job_has(job, "step") && job->spec.tree.depth == 1)
		return fail_usage(
			"steps are one level below their function; give -m2 or more");
	if (job_has(job, "summary") &&
	    (job_has(job, "stack") || job_folds(job)))
		return fail_usage(
			"--summary goes with none of --stack, --folded and --flame; choose one");
	describe_capture(job);
	err = job_add_operands(job);
	if (err)
		return err;
	return job_capture(job);
}

const struct command funcgraph_command = {
	.name = "funcgraph",
	.summary = "Show what a kernel function calls, and for how long",
	.operands = "FUNCTION...",
	.examples =
		"  stkctl funcgraph -m3 ip_rcv                     three levels, until Ctrl-C\n"
		"  stkctl funcgraph --slower-than 10ms vfs_read    only the slow calls\n"
		"  stkctl funcgraph --why vfs_open                 where an error comes from\n"
		"  stkctl funcgraph my_init -- insmod my.ko        a module's init\n"
		"  stkctl funcgraph -d 5 --summary tcp_sendmsg     five seconds in one table\n"
		"  stkctl funcgraph -P do_nanosleep -- sleep 0.1   one program\n",
	.options = { options, filter_options, output_options, capture_options },
	.not_duration = { 'D', "no-durations" },
	.target_flags = TARGET_KERNEL | TARGET_FUNCTION,
	.runs_program = true,
	.has_symlink = true,
	.run = run,
	.connected = job_choose_children,
};
