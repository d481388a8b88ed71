// SPDX-License-Identifier: GPL-2.0
/* report: shows recordings as their command would have shown them live, or broken down. */
#include "cli/trees.h"
#include "view/view.h"

static int add_pattern(struct job *job, const struct opt *opt,
		       const char *value)
{
	if (!*value)
		return fail_usage("give --%s a function, or a wildcard",
				  opt->name);
	settings_append(&job->settings, opt->name, ' ', value);
	return 0;
}

static const struct opt tree_options[] = {
	{ 'm', "max-depth", "N", "Levels of each tree; 1 is the root",
	  opt_set_depth },
	{ 0, "root", "FUNCTION", "The trees beneath this function",
	  add_pattern },
	{ 0, "exclude", "PATTERN", "Leave these children out", add_pattern },
	{ 0, "slower-than", "TIME", "Only roots that took longer",
	  opt_set_slower },
	OPT_FLAG(0, "failing", "Only roots that returned an error"),
	OPT_WHY,
	OPT_FLAG(0, "retval", "Show return values"),
	OPT_FLAG(0, "summary", "Merge all trees into one table"),
	OPT_FLAG(0, "diff", "Show where two recordings' trees part"),
	{}
};

static const struct opt options[] = {
	{ 0, "format", "NAME", "text, folded, json, flame, pprof or perfetto",
	  opt_set_format },
	{ 0, "json", NULL, "The same as --format json", opt_set_format },
	{ 0, "folded", NULL, "The same as --format folded", opt_set_format },
	OPT_FLAME,
	OPT_REDIRECT,
	OPT_FLAG(0, "raw-times", "Leave the cost of tracing in durations"),
	OPT_SORT("For a table of kmem, lock or sched"),
	OPT_LINES,
	OPT_SYSROOT,
	OPT_SYMBOLS,
	OPT_FLAG(0, "strict", "Exit 3 if anything was lost or cut off"),
	OPT_LETTER('p', "pid"),
	{}
};

/* The others keep their own keys, as if the recording had been made with them. */
static bool cuts(const char *option)
{
	return strcmp(option, "retval") && strcmp(option, "summary");
}

static int adapt(struct job *job, struct settings *settings)
{
	struct buf __free(buf) key = {};
	const struct opt *opt;
	int err = job_choose_view(job, settings);

	for (opt = tree_options; !err && opt->name; opt++) {
		if (!job_has(job, opt->name))
			continue;
		if (!analysis_of(settings)->has_trees)
			return fail(
				"--%s is for call trees, and this is a recording of %s; leave it out",
				opt->name, settings_get(settings, "command"));
		key.size = 0;
		buf_printf(&key, "%s%s", cuts(opt->name) ? CUT_KEY("") : "",
			   opt->name);
		settings_set(settings, buf_str(&key),
			     settings_get(&job->settings, opt->name));
	}
	if (job_has(job, "lines"))
		settings_set(settings, CUT_KEY("lines"), "1");
	if (err || !(job_has(job, "diff") || job_has(job, "summary")))
		return err;
	if (job->view || (job_has(job, "diff") && job_has(job, "summary")) ||
	    (job_has(job, "format") &&
	     !settings_is(settings, "format", "text") &&
	     !settings_is(settings, "format", "json")))
		return fail_usage(
			"--diff and --summary are text or JSON, and go with no other view; choose one");
	if (!settings_is(settings, "format", "json"))
		settings_set(settings, "format", "");
	if (job_has(job, "diff")) {
		/* One that was made with --why has whole trees too. */
		settings_set(settings, "why", "");
		settings_set(settings, "before", job->operands[0]);
		settings_set(settings, "after", job->operands[1]);
		job->view = &diff_view;
	}
	return 0;
}

static int run(struct job *job)
{
	if (job_has(job, "diff") && job->nr_operands != 2)
		return fail_usage(
			"--diff takes two recordings, as in 'stkctl report --diff good.stk bad.stk'");
	if (job_has(job, "why") || job_has(job, "diff"))
		settings_set(&job->settings, "retval", "1");
	return job_replay(job, job->operands, job->nr_operands, adapt);
}

const struct command report_command = {
	.name = "report",
	.summary = "Show recordings; needs neither root nor the module",
	.operands = "FILE...",
	.examples =
		"  stkctl report run.stk                   as it would have looked live\n"
		"  stkctl report --by function run.stk     self and total shares\n"
		"  stkctl report --callers --function memcpy run.stk\n"
		"  stkctl report --flame x.svg a.stk b.stk   two runs merged, as a flame graph\n"
		"  stkctl report --why --root ext4_fill_super bad.stk\n"
		"  stkctl report --diff good.stk bad.stk   where two runs part\n"
		"  stkctl report --format pprof run.stk >run.pb.gz\n"
		"  ssh board stkctl tasks -o - | stkctl report -\n",
	.options = { options, tree_options, breakdown_options, filter_options },
	.run = run,
};
