// SPDX-License-Identifier: GPL-2.0
/* trace: one line for each event, with its values. */
#include "cli/options.h"

static int set_stack_if(struct job *job, const struct opt *opt,
			const char *value)
{
	return opt_test(job, opt, value, &job->probe_spec.stack_if);
}

static const struct opt options[] = {
	OPT_ARG,
	OPT_FILTER,
	OPT_FLAG(0, "stack", "Show each event's stacks"),
	{ 0, "stack-if", "EXPR", "Show them where this holds", set_stack_if },
	OPT_FLAG('K', "kernel-stacks-only", "Show kernel stacks only"),
	OPT_FLAG('U', "user-stacks-only", "Show user stacks only"),
	OPT_FLAG('r', "regexp", "Targets are regular expressions"),
	OPT_BLACK_BOX,
	OPT_USUAL_LETTERS,
	{}
};

static int choose_stacks(struct job *job)
{
	if (job_has(job, "stack") || job->probe_spec.stack_if ||
	    job_folds(job) || job_has(job, "kernel-stacks-only") ||
	    job_has(job, "user-stacks-only"))
		return job_choose_stacks(job);
	return 0;
}

static int run(struct job *job)
{
	int err;

	if (job_has(job, "stack") && job->probe_spec.stack_if)
		return fail_usage(
			"--stack and --stack-if exclude each other; choose one");
	err = job_add_operands(job);
	if (err)
		return err;
	job->probe_spec.describes = true;
	job->spec.sink = STK_SINK_RING;
	job->spec.collect = STK_COLLECT_COMM | STK_COLLECT_TGID |
			    STK_COLLECT_TID | STK_COLLECT_HIT | STK_COLLECT_RAW;
	if (!job_folds(job))
		job->spec.collect |= STK_COLLECT_MARKS;
	/* Printing an event of write() must not make another. */
	job->spec.filter.not_self = true;
	return job_capture(job);
}

const struct command trace_command = {
	.name = "trace",
	.summary = "Print each event, with its values",
	.operands = "TARGET...",
	.examples =
		"  stkctl trace '*:mod:e1000'                  each function, also if loaded later\n"
		"  stkctl trace t:sched:sched_switch           a tracepoint, with its fields\n"
		"  stkctl trace --arg len --arg 'sk->sk_rcvbuf' udp_sendmsg\n"
		"  stkctl trace --filter '$retval:s64 < 0' r:vfs_read\n"
		"  stkctl trace --stack-if 'bytes_req > 65536' t:kmem:kmalloc\n",
	.options = { options, filter_options, output_options, capture_options,
		     user_options },
	.runs_program = true,
	.has_no_banner = true,
	.run = run,
	.connected = choose_stacks,
};
