// SPDX-License-Identifier: GPL-2.0
/* sched: how long tasks wait for a CPU, and the switches between them. */
#include "cli/options.h"

static const struct opt options[] = {
	OPT_SORT("For latency: switches, run, wait, mean or worst"),
	OPT_FLAG(0, "stack", "For script: the stack of the task that leaves"),
	OPT_LINES,
	OPT_SYSROOT,
	OPT_USUAL_LETTERS,
	{}
};

static bool is(const struct job *job, const char *name)
{
	return !strcmp(job->operands[0], name);
}

static const char *mode_of(const struct job *job)
{
	return is(job, "latency") ? "latency" : "switches";
}

static int adapt(struct job *job, struct settings *settings)
{
	if (analysis_of(settings) != &sched_analysis ||
	    strcmp(settings_get(settings, "mode"), mode_of(job)))
		return fail(
			"%s has no %s; record with 'stkctl sched %s -o FILE'",
			job->operands[1],
			is(job, "latency") ? "delays" : "switches",
			job->operands[0]);
	if (job_has(job, "stack") &&
	    !(settings_number(settings, "collected") & STK_COLLECT_KSTACK))
		return fail("%s has no stacks; give --stack when recording",
			    job->operands[1]);
	settings_set(settings, "format",
		     settings_get(&job->settings, "format"));
	settings_set(settings, "map", is(job, "map") ? "1" : "");
	return 0;
}

static void describe(struct job *job)
{
	struct settings *settings = &job->settings;

	settings_set(settings, "mode", mode_of(job));
	settings_set(settings, "targets",
		     is(job, "latency") ? "waits for a CPU" : "switches");
	job->spec.collect = STK_COLLECT_COMM | STK_COLLECT_TGID |
			    STK_COLLECT_TID;
	if (is(job, "latency")) {
		job->spec.sink = STK_SINK_TABLE;
		job->spec.span = STK_A_SLEEP;
		job->spec.span_flags = STK_SLEEP_DELAYS;
		return;
	}
	settings_set(settings, "switches", "1");
	settings_set(settings, "map", is(job, "map") ? "1" : "");
	job->spec.sink = STK_SINK_RING;
	job->spec.span = STK_A_SWITCHES;
	if (job_has(job, "stack") || job_folds(job))
		job->spec.collect |= STK_COLLECT_KSTACK;
}

static int run(struct job *job)
{
	if (!is(job, "latency") && !is(job, "script") && !is(job, "map"))
		return fail_usage(
			"sched has no '%s'; choose latency, script or map",
			job->operands[0]);
	if (job_has(job, "stack") && !is(job, "script"))
		return fail_usage(
			"only 'sched script' has stacks; leave out --stack");
	if (job->nr_operands > 1 && (job->program || job->duration))
		return fail_usage(
			"a recording is shown whole; leave out --duration and the program");
	if (job->nr_operands > 1)
		return job_replay(job, job->operands + 1, job->nr_operands - 1,
				  adapt);
	describe(job);
	return job_capture(job);
}

const struct command sched_command = {
	.name = "sched",
	.summary = "Show waits for a CPU, or the switches of tasks",
	.operands = "latency|script|map [FILE]...",
	.examples =
		"  stkctl sched latency -D 10      who waited longest, and for whom\n"
		"  stkctl sched script -p 4711     each switch to or from a process\n"
		"  stkctl sched script -D 1 -o switches.stk\n"
		"  stkctl sched map switches.stk   which task held which CPU\n",
	.options = { options, filter_options, output_options, capture_options },
	.runs_program = true,
	.has_no_banner = true,
	.run = run,
};
