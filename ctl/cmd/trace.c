// SPDX-License-Identifier: GPL-2.0
/* trace: one line for each event, with its values. */
#include <limits.h>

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
	OPT_LETTER('p', "pid"),
	OPT_LETTER('c', "cpu"),
	OPT_LETTER('D', "duration"),
	OPT_LETTER('f', "folded"),
	{}
};

static bool wants_stacks(const struct job *job)
{
	return job_has(job, "stack") || job->probe_spec.stack_if ||
	       job_folds(job) || job_has(job, "kernel-stacks-only") ||
	       job_has(job, "user-stacks-only");
}

static int run(struct job *job)
{
	int err = job_expect_operands(job, 1, INT_MAX);
	int i;

	if (!err && job_has(job, "stack") && job->probe_spec.stack_if)
		return fail_usage(
			"--stack and --stack-if exclude each other; choose one");
	for (i = 0; !err && i < job->nr_operands; i++) {
		settings_append(&job->settings, "targets", ' ',
				job->operands[i]);
		err = job_add_target(job, job->operands[i], STK_HOOK_ENTRY, 0);
	}
	job->probe_spec.describes = true;
	job->spec.sink = STK_SINK_RING;
	job->spec.collect = STK_COLLECT_COMM | STK_COLLECT_TGID |
			    STK_COLLECT_TID | STK_COLLECT_HIT | STK_COLLECT_RAW;
	if (!job_folds(job))
		job->spec.collect |= STK_COLLECT_MARKS;
	/* Printing an event of write() must not make another. */
	job->spec.filter.not_self = true;

	if (!err)
		err = job_check_stacks(job);
	if (!err)
		err = job_connect(job);
	if (!err && wants_stacks(job))
		err = job_choose_stacks(job);
	if (err)
		return err;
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
};
