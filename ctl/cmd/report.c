// SPDX-License-Identifier: GPL-2.0
/* report: shows recordings as their command would have shown them live, or broken down. */
#include "cli/options.h"

static const struct opt options[] = {
	{ 0, "format", "NAME", "text, folded, json, flame, pprof or perfetto",
	  opt_set_format },
	{ 0, "json", NULL, "The same as --format json", opt_set_format },
	{ 0, "folded", NULL, "The same as --format folded", opt_set_format },
	OPT_FLAME,
	OPT_REDIRECT,
	OPT_FLAG(0, "raw-times", "Leave the cost of tracing in durations"),
	OPT_SORT("For a table of kmem, lock or sched"),
	OPT_LINES,
	OPT_SYSROOT,
	OPT_SYMBOLS,
	OPT_FLAG(0, "strict", "Exit 3 if anything was lost or cut off"),
	OPT_LETTER('p', "pid"),
	{}
};

static int run(struct job *job)
{
	return job_replay(job, job->operands, job->nr_operands,
			  job_choose_view);
}

const struct command report_command = {
	.name = "report",
	.summary = "Show recordings; needs neither root nor the module",
	.operands = "FILE...",
	.examples =
		"  stkctl report run.stk                   as it would have looked live\n"
		"  stkctl report --by function run.stk     self and total shares\n"
		"  stkctl report --callers --function memcpy run.stk\n"
		"  stkctl report --flame x.svg a.stk b.stk   two runs merged, as a flame graph\n"
		"  stkctl report --format pprof run.stk >run.pb.gz\n"
		"  ssh board stkctl tasks -o - | stkctl report -\n",
	.options = { options, breakdown_options, filter_options },
	.run = run,
};
