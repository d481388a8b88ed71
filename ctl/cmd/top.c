// SPDX-License-Identifier: GPL-2.0
/* top: the hottest functions, live. */
#include <unistd.h>

#include "cli/options.h"
#include "target/counter.h"
#include "view/screen/screen.h"
#include "util/parse.h"

/* A second of it is enough for a list, and it is not in step with the tick. */
#define TOP_FREQUENCY 499

static int set_entries(struct job *job, const struct opt *opt,
		       const char *value)
{
	u64 count;

	if (!parse_number(value, &count) || !count || count > INT32_MAX)
		return fail_usage(
			"'%s' is not a number of lines; give one such as 20",
			value);
	settings_set_number(&job->settings, opt->name, count);
	return 0;
}

static const struct opt options[] = {
	{ 'F', "frequency", "HZ", "Samples a second on each CPU; 499",
	  opt_set_frequency },
	{ 'e', "event", "TARGET", "Sample this, not the clock", opt_add_event },
	OPT_INTERVAL("Show a new list this often; 1"),
	{ 'E', "entries", "N", "Lines of a list in plain text; 20",
	  set_entries },
	OPT_FLAG(0, "stdio", "Print plain text, also on a terminal"),
	OPT_FLAG('K', "kernel-stacks-only", "Look at the kernel only"),
	OPT_FLAG('U', "user-stacks-only", "Look at user space only"),
	OPT_USUAL_LETTERS,
	{}
};

/* Last of all, so that an error meets the terminal as it was. A program would write over it. */
static int choose_screen(struct job *job)
{
	if (job->output || job_has(job, "format") || job_has(job, "stdio") ||
	    job->program || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return 0;
	if (screen_choose(&job->view))
		job_note_error(job, "printing plain text");
	job->keeps_code = job->view;
	return 0;
}

static int run(struct job *job)
{
	const char *events = job_keep(job,
				      settings_get(&job->settings, "event"));
	int err = 0;

	settings_set(&job->settings, "targets",
		     *events ? events : COUNTER_CLOCK);
	if (!*events) {
		job->spec.rate.frequency = counter_clock_frequency(
			job->spec.rate.frequency ?: TOP_FREQUENCY);
		err = job_add_target(job, COUNTER_CLOCK, STK_HOOK_ENTRY, 0);
	}
	if (!err)
		err = job_check_rate(job);
	if (!job_folds(job))
		job->interval = job->interval ?: NSEC_PER_SEC;
	job->keeps_code = job->output;
	job->spec.sink = STK_SINK_TABLE;
	job->spec.collect = STK_COLLECT_COMM | STK_COLLECT_TGID;

	if (err)
		return err;
	return job_capture(job);
}

const struct command top_command = {
	.name = "top",
	.summary = "Show the hottest functions, live",
	.operands = "",
	.examples =
		"  stkctl top                   c shows a function's callers, a its instructions\n"
		"  stkctl top -p 4711 -F 999    one process\n"
		"  stkctl top -D 5 | less       plain text, each second\n",
	.options = { options, filter_options, output_options, capture_options,
		     user_options },
	.runs_program = true,
	.has_no_banner = true,
	.run = run,
	.connected = job_choose_stacks,
	.hooked = choose_screen,
};
