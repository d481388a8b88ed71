// SPDX-License-Identifier: GPL-2.0
/* stalls: when a CPU was kept from its interrupts, its softirqs or its other tasks, and by whom. */
#include "cli/options.h"

#define DEFAULT_THRESHOLD (10 * NSEC_PER_MSEC)

static const struct opt options[] = { { 0, "longer-than", "TIME",
					"The shortest stall to show; 10ms",
					opt_set_time },
				      OPT_LINES,
				      OPT_SYSROOT,
				      OPT_LETTER('c', "cpu"),
				      OPT_LETTER('D', "duration"),
				      {} };

static int run(struct job *job)
{
	int err = job_describe_stalls(
		job, settings_number(&job->settings, "longer-than") ?:
			     DEFAULT_THRESHOLD);

	if (err)
		return err;
	/* A stall is of a CPU, whichever task causes it. */
	settings_set(&job->settings, "all", "1");
	return job_capture(job);
}

const struct command stalls_command = {
	.name = "stalls",
	.summary =
		"Show who keeps a CPU from interrupts, softirqs or scheduling",
	.operands = "",
	.examples =
		"  stkctl stalls                       those over 10 ms, until Ctrl-C\n"
		"  stkctl stalls --longer-than 2ms --cpu 1\n"
		"  stkctl stalls -- insmod my.ko       while a program runs\n",
	.options = { options, filter_options, output_options, capture_options },
	.runs_program = true,
	.has_no_banner = true,
	.run = run,
};
