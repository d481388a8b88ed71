// SPDX-License-Identifier: GPL-2.0
/* stackcount: who calls this function, and how often. */
#include "cli/options.h"

static const struct opt options[] = {
	OPT_INTERVAL("Print the counts this often"),
	OPT_FLAG('T', "timestamp", "Print the time above each report"),
	OPT_FLAG('r', "regexp", "Targets are regular expressions"),
	OPT_FLAG('P', "perpid", "Count each process apart"),
	OPT_STACKS,
	OPT_FILTER,
	OPT_USUAL_LETTERS,
	{}
};

static int run(struct job *job)
{
	int err = job_add_operands(job);

	if (err)
		return err;
	if (job_has(job, "pid"))
		settings_set(&job->settings, "perpid", "1");
	job->spec.sink = STK_SINK_TABLE;
	/* Any recording may be shown folded later. */
	if (job->output || job_folds(job))
		job->spec.collect = STK_COLLECT_COMM;
	if (job_has(job, "perpid"))
		job->spec.collect = STK_COLLECT_COMM | STK_COLLECT_TGID;
	return job_capture(job);
}

const struct command stackcount_command = {
	.name = "stackcount",
	.summary = "Count the stacks that lead to functions",
	.operands = "TARGET...",
	.examples =
		"  stkctl stackcount ip_rcv                  until Ctrl-C\n"
		"  stkctl stackcount -D 5 'tcp_send*'        a wildcard, for 5 seconds\n"
		"  stkctl stackcount -r '^tcp_(send|recv)'   a regular expression\n"
		"  stkctl stackcount '*:mod:ext4'            all of one module\n"
		"  stkctl stackcount -Ti 1 r:vfs_read        returns, every second\n"
		"  stkctl stackcount -p 4711 c:malloc        in a library, for one process\n"
		"  stkctl stackcount -f vfs_read -- ls /     one program, folded\n",
	.options = { options, filter_options, output_options, capture_options,
		     user_options },
	.not_duration = { 'd', "delimited" },
	.runs_program = true,
	.has_symlink = true,
	.run = run,
	.connected = job_choose_stacks,
};
