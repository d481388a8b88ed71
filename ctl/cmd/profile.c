// SPDX-License-Identifier: GPL-2.0
/* profile: where the time goes, or the memory. */
#include <stdio.h>

#include "cli/options.h"
#include "target/counter.h"
#include "target/user/allocator.h"
#include "util/parse.h"

#define MODES "on-cpu, off-cpu, wall or memory"

struct mode {
	const char *name;
	int (*describe)(struct job *job);
	const char *options[5]; /* that only some modes take */
	const char *if_empty;
};

static int set_period(struct job *job, const struct opt *opt, const char *value)
{
	u64 *period = &job->spec.rate.period;

	if (!parse_number(value, period) || !*period || *period > INT64_MAX)
		return fail_usage(
			"'%s' is not a period; give a number of events, such as 1000",
			value);
	settings_set_number(&job->settings, opt->name, *period);
	return 0;
}

static int set_allocator(struct job *job, const struct opt *opt,
			 const char *value)
{
	settings_append(&job->settings, opt->name, ',', value);
	return 0;
}

static const struct opt options[] = {
	{ 0, "mode", "KIND", MODES, opt_set_text },
	{ 'F', "frequency", "HZ", "Samples a second on each CPU; 99",
	  opt_set_frequency },
	{ 'e', "event", "TARGET", "Sample this, not the clock", opt_add_event },
	{ 0, "period", "N", "Sample every Nth event of a counter", set_period },
	OPT_FLAG(0, "each", "Keep each sample, with its time"),
	OPT_FLAG(0, "waker", "Add the stack that ended each sleep"),
	OPT_FLAG(0, "allocated", "All bytes asked for, freed or not"),
	{ 0, "allocator", "LIST", "The files with malloc() and free()",
	  set_allocator },
	OPT_FLAG('t', "per-thread", "Keep the threads apart"),
	OPT_STACKS,
	OPT_FILTER,
	OPT_BLACK_BOX,
	OPT_USUAL_LETTERS,
	{}
};

static void describe_clock(struct job *job, const char *before)
{
	u64 wanted = job->spec.rate.frequency ?: DEFAULT_FREQUENCY;
	u64 frequency = counter_clock_frequency(wanted);
	char text[64];

	if (frequency < wanted) {
		job->spec.rate.frequency = frequency;
		settings_set_number(&job->settings, "frequency", frequency);
	}
	snprintf(text, sizeof(text), "%sthe clock at %llu Hz", before,
		 frequency);
	settings_set(&job->settings, "targets", text);
}

static int add_clock(struct job *job, const char *before)
{
	describe_clock(job, before);
	return job_add_target(job, COUNTER_CLOCK, STK_HOOK_ENTRY, 0);
}

static int describe_on_cpu(struct job *job)
{
	const struct rate *rate = &job->spec.rate;

	if (rate->period && rate->frequency)
		return fail_usage(
			"-F and --period exclude each other; choose one");
	if (rate->period && !job_has(job, "event"))
		return fail_usage("--period goes with -e; give the clock -F");
	if (!job_has(job, "event"))
		return add_clock(job, "");
	settings_set(&job->settings, "targets",
		     job_keep(job, settings_get(&job->settings, "event")));
	return job_check_rate(job);
}

static int describe_off_cpu(struct job *job)
{
	job->spec.span = STK_A_SLEEP;
	job->spec.span_flags = job_has(job, "waker") ? STK_SLEEP_WAKER : 0;
	settings_set(&job->settings, "targets", "sleeps");
	return 0;
}

static int describe_wall(struct job *job)
{
	describe_off_cpu(job);
	job->spec.span_flags |= STK_SLEEP_WALL;
	return add_clock(job, "switches and ");
}

static int describe_memory(struct job *job)
{
	const struct filter *filter = &job->spec.filter;
	const struct allocator_search search = {
		.pids = filter_ids(filter),
		.program = job->program ? job->program[0] : NULL,
		.named = settings_get(&job->settings, "allocator"),
		.wants_frees = !job_has(job, "allocated"),
	};
	const struct target *target;
	int err;

	if (job_has(job, "kernel-stacks-only"))
		return fail_usage("malloc() has no kernel stack; leave out -K");
	err = allocator_find(&job->user_targets, &search);
	if (err)
		return err;
	job->spec.span = STK_A_HEAP;
	job->spec.span_flags = search.wants_frees ? 0 : STK_HEAP_NO_MEASURES;
	settings_set(&job->settings, "user-stacks-only", "1");
	settings_set(&job->settings, "targets", "allocations in");
	buf_for_each(target, &job->user_targets)
		settings_append(&job->settings, "targets", ' ',
				basename(target->file));
	return 0;
}

static const struct mode modes[] = {
	{ "on-cpu",
	  describe_on_cpu,
	  { "frequency", "event", "period", "filter", "each" },
	  "got no samples; to see where tasks wait when they don't run, use --mode off-cpu" },
	{ "off-cpu",
	  describe_off_cpu,
	  { "waker" },
	  "got no sleeps; to see where tasks run, use --mode on-cpu" },
	{ "wall",
	  describe_wall,
	  { "frequency", "waker" },
	  "got no samples and no sleeps; check the filters" },
	{ "memory",
	  describe_memory,
	  { "allocated", "allocator" },
	  "got no allocations; if the program has its own malloc(), use --allocator" },
};

static bool takes(const struct mode *mode, const char *option)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(mode->options); i++) {
		if (mode->options[i] && !strcmp(mode->options[i], option))
			return true;
	}
	return false;
}

static int check_options(const struct job *job, const struct mode *mode)
{
	const struct mode *other;
	const struct opt *opt;

	for (opt = options; opt->name; opt++) {
		if (!job_has(job, opt->name) || takes(mode, opt->name))
			continue;
		for (other = modes; other < modes + ARRAY_SIZE(modes);
		     other++) {
			if (takes(other, opt->name))
				return fail_usage(
					"--%s does not go with --mode %s; use --mode %s",
					opt->name, mode->name, other->name);
		}
	}
	return 0;
}

static int find_mode(struct job *job, const struct mode **mode)
{
	const char *name = job_has(job, "mode") ?
				   settings_get(&job->settings, "mode") :
				   modes->name;

	for (*mode = modes; *mode < modes + ARRAY_SIZE(modes); ++*mode) {
		if (!strcmp((*mode)->name, name)) {
			settings_set(&job->settings, "mode", (*mode)->name);
			return check_options(job, *mode);
		}
	}
	return fail_usage("'%s' is not a mode; choose " MODES, name);
}

static int connected(struct job *job)
{
	if (job->spec.span_flags & STK_SLEEP_WALL &&
	    capture_may_sample_sleepers(&job->info, &job->spec))
		describe_clock(job, "sleepers and ");
	return job_choose_stacks(job);
}

static int run(struct job *job)
{
	bool keeps_each;
	const struct mode *mode = NULL;
	int err = find_mode(job, &mode);

	if (err)
		return err;
	keeps_each = job_has(job, "each") ||
		     (job_has(job, "black-box") && takes(mode, "each")) ||
		     (job_has(job, "script") && takes(mode, "each"));
	settings_set(&job->settings, "perpid", "1");
	job->spec.sink = keeps_each ? STK_SINK_RING : STK_SINK_TABLE;
	job->keeps_code = job->output;
	job->spec.collect = STK_COLLECT_COMM | STK_COLLECT_TGID |
			    (job_has(job, "per-thread") || keeps_each ?
				     STK_COLLECT_TID :
				     0);

	err = mode->describe(job);
	if (err)
		return err;
	err = job_choose_view(job, &job->settings);
	if (err)
		return err;
	err = job_capture(job);
	if (!err && !job->stream.tally.events)
		notice("%s", mode->if_empty);
	return err;
}

const struct command profile_command = {
	.name = "profile",
	.summary = "Show where the time goes, or the memory",
	.operands = "",
	.examples =
		"  stkctl profile -p 4711 -D 10 --flame out.svg    where it runs\n"
		"  stkctl profile --mode off-cpu --waker -p 4711   where it sleeps, and who wakes it\n"
		"  stkctl profile --mode wall -t --flame w.html -- make\n"
		"  stkctl profile --mode memory -f -- ./server     what it never freed\n"
		"  stkctl profile --by function -- ./server        self and total shares\n"
		"  stkctl profile -e sw:page-faults -D 5           by a counter\n",
	.options = { options, filter_options, output_options, capture_options,
		     user_options, breakdown_options },
	.runs_program = true,
	.run = run,
	.connected = connected,
};
