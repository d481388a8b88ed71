// SPDX-License-Identifier: GPL-2.0
/* annotate: the samples of a recording, by instruction. */
#include "view/annotate/listing.h"
#include "cli/options.h"

static const struct opt options[] = {
	OPT_JSON,
	OPT_REDIRECT,
	OPT_SYSROOT,
	OPT_FLAG(0, "strict", "Exit 3 if anything was lost or cut off"),
	OPT_LETTER('p', "pid"),
	{}
};

static int adapt(struct job *job, struct settings *settings)
{
	settings_set(settings, "format",
		     settings_get(&job->settings, "format"));
	settings_set(settings, "function", job->operands[1]);
	job->view = &annotate_view;
	return 0;
}

static int run(struct job *job)
{
	return job_replay(job, job->operands, 1, adapt);
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "Show a function's instructions, with their samples",
	.operands = "FILE FUNCTION",
	.examples = "  stkctl profile -D 10 -o run.stk\n"
		    "  stkctl annotate run.stk tcp_sendmsg\n"
		    "  stkctl annotate --sysroot board/ run.stk 'parse_*'\n",
	.options = { options, filter_options },
	.run = run,
};
