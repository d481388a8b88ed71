// SPDX-License-Identifier: GPL-2.0
/* tasks: what every thread is doing or waiting on. */
#include "cli/options.h"

#define STATES "RSDTtXZPI"

static int set_state(struct job *job, const struct opt *opt, const char *value)
{
	char letters[sizeof(STATES)] = "";
	const char *old = settings_get(&job->settings, opt->name);
	const char *state;
	size_t count = 0;

	if (value[strspn(value, STATES ",")] || !strpbrk(value, STATES))
		return fail_usage(
			"'%s' is not a list of states; choose from R,S,D,T,t,X,Z,P,I",
			value);
	for (state = STATES; *state; state++) {
		if (strchr(value, *state) || strchr(old, *state))
			letters[count++] = *state;
	}
	settings_set(&job->settings, opt->name, letters);
	return 0;
}

static const struct opt options[] = {
	{ 0, "state", "LIST", "Only these states, such as D,R", set_state },
	{ 0, "blocked-for", "TIME", "Only tasks blocked this long",
	  opt_set_time },
	OPT_FLAG(0, "group", "Print each distinct stack once"),
	OPT_FLAG(0, "sched", "End with run queues, workers and locks"),
	OPT_FLAG(0, "chains", "Who waits for which lock, and who holds it"),
	OPT_FLAG(0, "user", "Add the user stacks"),
	{}
};

static void complete_settings(struct job *job)
{
	struct settings *settings = &job->settings;

	if (job_has(job, "blocked-for") && !job_has(job, "state"))
		settings_set(settings, "state", "D");
	if (!job_has(job, "state") && !job_has(job, "chains") &&
	    filter_is_empty(&job->spec.filter))
		settings_set(settings, "sched", "1");
	job_describe_dump(job);
}

static int run(struct job *job)
{
	int err;

	if (job_has(job, "chains") &&
	    (job_has(job, "group") || job_has(job, "sched")))
		return fail_usage(
			"--chains goes with neither --group nor --sched; give one at a time");
	err = job_connect(job);
	if (!err && job_has(job, "chains"))
		err = info_require(&job->info, STK_FEATURE_CHAINS);
	if (err)
		return err;
	complete_settings(job);
	return job_dump(job);
}

const struct command tasks_command = {
	.name = "tasks",
	.summary = "Dump every thread with its kernel stack, as sysrq-t does",
	.operands = "",
	.examples =
		"  stkctl tasks                    every thread, then the run queues\n"
		"  stkctl tasks --blocked-for 5    hung in state D for 5 seconds\n"
		"  stkctl tasks --group            each distinct stack once\n"
		"  stkctl tasks --chains           deadlocks, and who holds up whom\n"
		"  stkctl tasks --pid 1 --json     one process, for a script\n",
	.options = { options, filter_options, output_options, user_options },
	.run = run,
};
