// SPDX-License-Identifier: GPL-2.0
/* watch: catch it when nobody is looking. */
#include "cli/trees.h"
#include "target/counter.h"
#include "util/parse.h"
#include "watch/condition.h"
#include "watch/watcher.h"

#define DEFAULT_EVERY (100 * NSEC_PER_MSEC)
#define DEFAULT_BEFORE (5 * NSEC_PER_SEC)
#define DEFAULT_COOLDOWN (60 * NSEC_PER_SEC)
#define DEFAULT_MAX_SIZE (100 << 20)
/* With a stack of 54 frames. */
#define SAMPLE_SIZE 512
#define SMALLEST_RING (64 << 10)

static int set_cooldown(struct job *job, const struct opt *opt,
			const char *value)
{
	u64 ns;

	if (!parse_time(value, &ns))
		return fail_usage(
			"'%s' is not a time for --cooldown; give one such as 0, 10 or 5m",
			value);
	settings_set_number(&job->settings, opt->name, ns);
	return 0;
}

static int set_count(struct job *job, const struct opt *opt, const char *value)
{
	u64 count;

	if (!parse_number(value, &count) || !count)
		return fail_usage("'%s' is not a count; give a number above 0",
				  value);
	settings_set_number(&job->settings, opt->name, count);
	return 0;
}

static int set_size(struct job *job, const struct opt *opt, const char *value)
{
	u64 size;

	if (!parse_size(value, &size) || !size)
		return fail_usage(
			"'%s' is not a size for --max-size; give one such as 500K or 1G",
			value);
	settings_set_number(&job->settings, opt->name, size);
	return 0;
}

static const struct opt options[] = {
	{ 0, "when", "EXPR", "Fire if this holds, such as 'sys > 15'",
	  opt_set_once },
	{ 0, "every", "TIME", "Check that this often; 100ms", opt_set_time },
	{ 0, "on", "TARGET", "Fire at this event", opt_set_once },
	OPT_FILTER,
	OPT_ARG,
	{ 0, "slower-than", "TIME", "Only if the call took longer",
	  opt_set_slower },
	{ 'm', "max-depth", "N", "Levels of a slow call to keep; 1",
	  opt_set_depth },
	{ 0, "include", "PATTERN", "Time only these children of it",
	  opt_add_include },
	{ 0, "before", "TIME", "Keep the samples of this long; 5s",
	  opt_set_time },
	{ 'F', "frequency", "HZ", "Samples a second on each CPU; 99",
	  opt_set_frequency },
	{ 0, "dir", "DIR", "Put a recording of each firing here",
	  opt_set_once },
	{ 0, "cooldown", "TIME", "The least between two firings; 1m",
	  set_cooldown },
	{ 0, "count", "N", "End after this many files", set_count },
	{ 0, "max-size", "SIZE", "Remove the oldest beyond this; 100M",
	  set_size },
	{ 0, "duration", "TIME", "Stop after 10, 0.5, 250ms, 2m",
	  opt_set_duration },
	{ 0, "buffer", "SIZE", "Memory for each CPU, such as 8M",
	  opt_set_buffer },
	OPT_FLAG(0, "debug", "Say how each function is hooked"),
	OPT_FLAG(0, "strict", "Exit 3 if a firing could not be saved"),
	OPT_LETTER('p', "pid"),
	OPT_SYMBOLS,
	{}
};

static int check_options(const struct job *job)
{
	static const char *const needs[][2] = {
		{ "every", "when" },
		{ "filter", "on" },
		{ "arg", "on" },
		{ "slower-than", "on" },
		{ "max-depth", "slower-than" },
		{ "include", "slower-than" },
	};
	size_t i;

	if (job_has(job, "when") == job_has(job, "on"))
		return fail_usage(
			"watch needs either --when EXPR or --on TARGET; see 'stkctl watch --help'");
	if (!job_has(job, "dir"))
		return fail_usage(
			"watch needs a place for its recordings; give --dir DIR");
	for (i = 0; i < ARRAY_SIZE(needs); i++) {
		if (job_has(job, needs[i][0]) && !job_has(job, needs[i][1]))
			return fail_usage(
				"--%s goes with --%s; add that, or leave it out",
				needs[i][0], needs[i][1]);
	}
	if (job_has(job, "slower-than") &&
	    (job_has(job, "filter") || job_has(job, "arg")))
		return fail_usage(
			"--slower-than goes with neither --filter nor --arg; choose one");
	return 0;
}

/* The recordings tell the default too. */
static u64 number_or(struct job *job, const char *option, u64 fallback)
{
	if (!job_has(job, option))
		settings_set_number(&job->settings, option, fallback);
	return settings_number(&job->settings, option);
}

static void describe_history(struct job *job, struct watch_spec *spec)
{
	u64 before = number_or(job, "before", DEFAULT_BEFORE);
	struct capture_spec *history = &spec->history;
	u64 size;

	spec->frequency = counter_clock_frequency(
		number_or(job, "frequency", DEFAULT_FREQUENCY));
	spec->max_size = number_or(job, "max-size", DEFAULT_MAX_SIZE);
	spec->count = settings_number(&job->settings, "count");
	size = before / (NSEC_PER_SEC / spec->frequency) * SAMPLE_SIZE;
	size = min_u64(max_u64(size, SMALLEST_RING), STK_MAX_BUFFER);

	history->sink = STK_SINK_HISTORY;
	history->buffer_size = job->spec.buffer_size ?: size;
	history->collect = STK_COLLECT_COMM | STK_COLLECT_TGID |
			   STK_COLLECT_TID | STK_COLLECT_KSTACK;
	history->trigger.cooldown = number_or(job, "cooldown",
					      DEFAULT_COOLDOWN);
}

static int describe_condition(struct job *job, struct capture_spec *history,
			      struct buf *ops)
{
	struct trigger_spec *trigger = &history->trigger;

	/* It stays the job's to free. */
	history->filter = job->spec.filter;
	trigger->condition = ops;
	trigger->every = number_or(job, "every", DEFAULT_EVERY);
	if (trigger->every < STK_MIN_EVERY || trigger->every > STK_MAX_EVERY)
		return fail_usage("give --every a time from 10ms to 1h");
	return condition_compile(settings_get(&job->settings, "when"), ops,
				 &trigger->census);
}

static int describe_stalls(struct job *job, const char *when)
{
	u64 threshold;
	int err = condition_parse_stall(when, &threshold);

	if (err)
		return err;
	job->spec.buffer_size = SMALLEST_RING;
	return job_describe_stalls(job, threshold);
}

static int describe_events(struct job *job, const char *target)
{
	struct capture_spec *spec = &job->spec;

	settings_set(&job->settings, "targets", target);
	spec->sink = STK_SINK_RING;
	spec->collect = STK_COLLECT_COMM | STK_COLLECT_TGID | STK_COLLECT_TID |
			STK_COLLECT_KSTACK;
	/* Saving a firing must not make another. */
	spec->filter.not_self = true;
	if (!spec->tree.slower_than) {
		/* It only ever holds one event. */
		spec->buffer_size = SMALLEST_RING;
		job->probe_spec.describes = true;
		spec->collect |= STK_COLLECT_HIT | STK_COLLECT_RAW;
		return job_add_target(job, target, STK_HOOK_ENTRY, 0);
	}
	/* To find the children, every function would be hooked all night. */
	if (!spec->tree.depth)
		spec->tree.depth = job_has(job, "include") ? STK_MAX_DEPTH : 1;
	return job_add_target(job, target, STK_HOOK_ENTRY,
			      TARGET_FUNCTION | TARGET_KERNEL);
}

static int run(struct job *job)
{
	/* The settings move as they grow. */
	const char *target = job_keep(job, settings_get(&job->settings, "on"));
	const char *when = job_keep(job, settings_get(&job->settings, "when"));
	struct watch_spec spec = {
		.dir = job_keep(job, settings_get(&job->settings, "dir"))
	};
	struct buf __free(buf) ops = {};
	int err = check_options(job);

	if (err)
		return err;
	describe_history(job, &spec);
	if (*target)
		err = describe_events(job, target);
	else if (condition_is_stall(when))
		err = describe_stalls(job, when);
	else
		err = describe_condition(job, &spec.history, &ops);
	if (!err)
		err = job_connect(job);
	if (!err && job->spec.tree.depth)
		err = job_choose_children(job);
	if (err)
		return err;
	job_describe_dump(job);
	return watcher_run(job, &spec);
}

const struct command watch_command = {
	.name = "watch",
	.summary =
		"Wait for a spike, a hang or an event, and record what led to it",
	.operands = "",
	.examples =
		"  stkctl watch --when 'sys > 15 && usr < 30' --dir spikes\n"
		"  stkctl watch --when 'blocked_for > 5s' --dir hangs\n"
		"  stkctl watch --when 'stall > 50ms' --dir stalls\n"
		"  stkctl watch --on oom_kill_process --count 1 --dir oom\n"
		"  stkctl watch --on vfs_fsync_range --slower-than 1s --dir slow\n"
		"  stkctl report spikes/watch-*.stk\n",
	.options = { options, filter_options },
	.run = run,
};
