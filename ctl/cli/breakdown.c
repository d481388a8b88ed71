// SPDX-License-Identifier: GPL-2.0
/* The options that show samples and events as shares, as trees, one by one or in an order. */
#include "cli/options.h"
#include "util/parse.h"
#include "view/shares.h"
#include "print/table.h"

#define MILLIONTHS_PER_PERCENT 10000

static int set_by(struct job *job, const struct opt *opt, const char *value)
{
	enum share_by by;
	int err = shares_parse_by(*value ? value : " ", &by);

	if (err)
		return err;
	return opt_set_text(job, opt, value);
}

static int set_min(struct job *job, const struct opt *opt, const char *value)
{
	u64 least;

	if (!parse_fraction(value, MILLIONTHS_PER_PERCENT, &least) ||
	    least > 100 * MILLIONTHS_PER_PERCENT)
		return fail_usage(
			"'%s' is not a share for --min; give a percentage such as 0.5",
			value);
	settings_set_number(&job->settings, opt->name, least);
	return 0;
}

const struct opt breakdown_options[] = {
	{ 0, "by", "KEY", "Shares by function, object or task", set_by },
	OPT_FLAG(0, "callers", "A tree of who calls each function"),
	OPT_FLAG(0, "callees", "A tree of what each one calls"),
	{ 0, "function", "PATTERN", "Only these functions, or trees from them",
	  opt_set_text },
	{ 0, "min", "PERCENT", "Add up smaller branches; 0.5", set_min },
	OPT_FLAG(0, "script", "Every event, as perf script lists them"),
	{}
};

static bool any_is_set(const struct settings *settings)
{
	const struct opt *opt;

	for (opt = breakdown_options; opt->name; opt++) {
		if (settings_has(settings, opt->name))
			return true;
	}
	return false;
}

int job_choose_view(struct job *job, struct settings *settings)
{
	const char *format = settings_get(&job->settings, "format");
	int kinds = job_has(job, "callers") + job_has(job, "callees") +
		    job_has(job, "script");
	bool is_listing = !*format || !strcmp(format, "text") ||
			  !strcmp(format, "json");
	bool is_tree = job_has(job, "callers") || job_has(job, "callees");
	bool is_given = any_is_set(&job->settings);
	const struct opt *opt;

	if (kinds > 1 || (job_has(job, "script") &&
			  (job_has(job, "by") || job_has(job, "function") ||
			   job_has(job, "min"))))
		return fail_usage(
			"--callers, --callees and --script exclude each other, and --script takes no --by, --function or --min; choose one");
	if (is_given && !is_listing)
		return fail_usage(
			"shares, trees and --script are text or JSON; leave out --%s",
			format);
	if (job_has(job, "min") && !is_tree)
		return fail_usage(
			"--min goes with --callers or --callees; add one");
	if (is_tree && settings_is(&job->settings, "by", "task"))
		return fail_usage(
			"tasks do not call each other; leave out --by task");
	if (job_has(job, "script") && analysis_of(settings)->has_trees)
		return fail(
			"--script has no place for trees; report them without it");
	if ((is_given || !is_listing) && analysis_of(settings)->has_only_counts)
		return fail(
			"a recording of %s has only counts; report it without options",
			settings_get(settings, "command"));

	if (is_given && settings != &job->settings) {
		settings_set(settings, "format", format);
		for (opt = breakdown_options; opt->name; opt++)
			settings_set(settings, opt->name,
				     settings_get(&job->settings, opt->name));
	}
	if (any_is_set(settings))
		job->view = settings_has(settings, "script") ? &script_view :
							       &shares_view;
	return 0;
}

int job_check_sort(const struct job *job, const struct settings *settings)
{
	const struct column *columns = analysis_columns(settings);

	if (!job_has(job, "sort"))
		return 0;
	if (!columns || job_folds(job) || job->view)
		return fail_usage(
			"only the tables of kmem, lock and sched latency can be sorted; leave out --sort");
	return table_check_sort(columns, settings_get(&job->settings, "sort"));
}
