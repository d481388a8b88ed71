// SPDX-License-Identifier: GPL-2.0
/* stat: how often each target fires, and what perf's counters count. */
#include <linux/perf_event.h>

#include "cli/options.h"
#include "target/counter.h"

#define USUAL_EVENTS "sw:context-switches,sw:cpu-migrations,sw:page-faults"
#define USUAL_COUNTERS                \
	"sw:task-clock," USUAL_EVENTS \
	",hw:cycles,hw:instructions,hw:branches,hw:branch-misses"

static int add_events(struct job *job, const struct opt *opt, const char *value)
{
	settings_append(&job->settings, opt->name, '\n', value);
	return 0;
}

static const struct opt options[] = {
	{ 'e', "event", "TARGET,...", "Count these; may repeat", add_events },
	OPT_INTERVAL("Print the counts this often"),
	OPT_FLAG(0, "zeros", "Show a pattern's matches that count 0 too"),
	OPT_FLAG('r', "regexp", "Targets are regular expressions"),
	OPT_FILTER,
	OPT_LETTER('p', "pid"),
	OPT_LETTER('c', "cpu"),
	OPT_LETTER('D', "duration"),
	OPT_LETTER('a', "all"),
	{}
};

static bool perf_can_count(const struct job *job)
{
	return perf_counters_can_follow(&job->spec.filter) &&
	       !job->probe_spec.filter;
}

static bool is_perfs(const char *text)
{
	return !strncmp(text, "sw:", 3) || !strncmp(text, "hw:", 3);
}

/* Where perf can't follow the filter, the module can still take a software event as it comes. */
static int add_counter(struct job *job, const char *text)
{
	struct target __free(target) target;
	const struct match *match;
	int err = target_parse(&target, text, STK_HOOK_ENTRY,
			       job_has(job, "regexp") ? TARGET_REGEX : 0);

	if (!err)
		err = counter_find(&target, &job->info);
	buf_for_each(match, &target.matches) {
		const char *name = job_keep(job, match->name);

		if (err)
			break;
		if (perf_can_count(job))
			err = perf_counters_add(&job->perf_counters, name,
						match, &job->spec.filter);
		else if (match->counter_type == PERF_TYPE_SOFTWARE)
			err = job_add_target(job, name, STK_HOOK_ENTRY, 0);
		else
			err = fail_usage(
				"%s can't be counted with --comm, --filter or two kinds of filter; leave those out, or name other targets",
				name);
	}
	return err;
}

static int add_list(struct job *job, const char *list)
{
	char *copy __free(pointer) = xstrdup(list), *rest = copy;
	int err = 0;

	while (rest && !err) {
		const char *text = job_keep(
			job,
			strsep(&rest, job_has(job, "regexp") ? "\n" : ",\n"));

		settings_append(&job->settings, "targets", ' ', text);
		err = is_perfs(text) ?
			      add_counter(job, text) :
			      job_add_target(job, text, STK_HOOK_ENTRY, 0);
	}
	return err;
}

static int declare(struct job *job, const struct buf *targets)
{
	const struct target *target;
	const struct match *match;
	struct buf __free(buf) label = {};
	int err = 0;

	buf_for_each(target, targets) {
		const struct rec_count none = {
			.header.flags = target->is_exact ? 0 : COUNT_OF_PATTERN
		};

		if (!err && !target->matches.size && target->is_exact &&
		    target->is_app_event)
			err = count_put(&job->stream, &none, target->text);
		buf_for_each(match, &target->matches) {
			label.size = 0;
			target_label(target, match, &label);
			if (!err && match->method)
				err = count_put(&job->stream, &none,
						buf_str(&label));
		}
	}
	return err;
}

static int put_perf_counters(struct job *job)
{
	return perf_counters_put(&job->perf_counters, &job->stream);
}

/* A row for everything that is counted, so that one with no event shows its 0. */
static int start(struct job *job)
{
	int err = put_perf_counters(job);

	if (err)
		return err;
	err = declare(job, &job->targets);
	if (err)
		return err;
	err = declare(job, &job->user_targets);
	if (err)
		return err;
	return declare(job, &job->counters);
}

static int run(struct job *job)
{
	int err = 0, i;

	if (job_folds(job))
		return fail_usage(
			"stat has no stacks; use stackcount for those");
	job->spec.filter.offspring = job->program && !job_has(job, "all");
	for (i = 0; i < job->nr_operands; i++)
		settings_append(&job->settings, "event", '\n',
				job->operands[i]);
	if (job_has(job, "event"))
		err = add_list(job, settings_get(&job->settings, "event"));
	else
		err = add_list(job, perf_can_count(job) ? USUAL_COUNTERS :
							  USUAL_EVENTS);

	if (err)
		return err;
	if (job->targets.size || job->user_targets.size || job->counters.size) {
		job->probe_spec.describes = true;
		job->probe_spec.only_counts = true;
		job->spec.sink = STK_SINK_TABLE;
		job->spec.collect = STK_COLLECT_HIT;
	}
	return job_capture(job);
}

const struct command stat_command = {
	.name = "stat",
	.summary = "Count events, and show their rates",
	.operands = "[TARGET]...",
	.examples =
		"  stkctl stat -- make                          time, switches, faults and cycles\n"
		"  stkctl stat -e 't:syscalls:sys_enter_*' -p 4711 -D 5\n"
		"  stkctl stat -i 1 -e 'tcp_send*,c:malloc'     each second\n",
	.options = { options, filter_options, output_options, capture_options },
	.runs_program = true,
	.has_no_banner = true,
	.run = run,
	.started = start,
	.drain = put_perf_counters,
};
