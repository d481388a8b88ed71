// SPDX-License-Identifier: GPL-2.0
/* Defines the shared options. */
#include <sys/stat.h>

#include "cli/options.h"
#include "target/counter.h"
#include "util/parse.h"
#include "view/view.h"

int opt_time(struct job *job, const struct opt *opt, const char *value, u64 *ns)
{
	if (!parse_time(value, ns) || !*ns)
		return fail_usage(
			"'%s' is not a time for --%s; give one above 0, such as 10, 0.5, 250ms or 2m",
			value, opt->name);
	settings_set_number(&job->settings, opt->name, *ns);
	return 0;
}

int opt_test(struct job *job, const struct opt *opt, const char *value,
	     const char **test)
{
	if (*test)
		return fail_usage(
			"give --%s once, and join its parts with && or ||",
			opt->name);
	*test = value;
	settings_set(&job->settings, opt->name, value);
	return probe_spec_check(&job->probe_spec);
}

int opt_set_filter(struct job *job, const struct opt *opt, const char *value)
{
	return opt_test(job, opt, value, &job->probe_spec.filter);
}

int opt_add_argument(struct job *job, const struct opt *opt, const char *value)
{
	buf_add(&job->probe_spec.arguments, &value, sizeof(value));
	settings_append(&job->settings, opt->name, ' ', value);
	return probe_spec_check(&job->probe_spec);
}

int opt_set_format(struct job *job, const struct opt *opt, const char *value)
{
	const char *old = settings_get(&job->settings, "format");
	const char *name = value ?: opt->name;
	enum format format;
	int err;

	err = view_parse_format(name, &format);
	if (err)
		return err;
	if (*old && strcmp(old, name))
		return fail_usage(
			"the output cannot be both %s and %s; choose one", old,
			name);
	settings_set(&job->settings, "format", name);
	return 0;
}

int opt_set_flame(struct job *job, const struct opt *opt, const char *value)
{
	int err;

	if (job->picture.file.path || !*value)
		return fail_usage("give --flame exactly one FILE");
	err = opt_set_format(job, opt, NULL);
	if (err)
		return err;
	return picture_open(&job->picture, value);
}

static int add_list(struct job *job, const struct opt *opt, const char *list,
		    int (*add)(struct filter *filter, const char *item))
{
	char *copy __free(pointer) = xstrdup(list), *rest = copy;
	int err = 0;

	while (rest && !err)
		err = add(&job->spec.filter, strsep(&rest, ","));
	settings_append(&job->settings, opt->name, ',', list);
	return err;
}

static int set_pid(struct job *job, const struct opt *opt, const char *value)
{
	return add_list(job, opt, value, filter_add_pid);
}

static int set_tid(struct job *job, const struct opt *opt, const char *value)
{
	return add_list(job, opt, value, filter_add_tid);
}

static int set_comm(struct job *job, const struct opt *opt, const char *value)
{
	return add_list(job, opt, value, filter_add_comm);
}

static int set_cpu(struct job *job, const struct opt *opt, const char *value)
{
	return add_list(job, opt, value, filter_add_cpus);
}

static int set_path(const char **path, const struct opt *opt, const char *value)
{
	if (*path || !*value)
		return fail_usage("give --%s exactly one %s", opt->name,
				  opt->value);
	*path = value;
	return 0;
}

static int set_cgroup(struct job *job, const struct opt *opt, const char *value)
{
	return set_path(&job->spec.filter.cgroup, opt, value);
}

int opt_set_output(struct job *job, const struct opt *opt, const char *value)
{
	return set_path(&job->output, opt, value);
}

int opt_set_duration(struct job *job, const struct opt *opt, const char *value)
{
	return opt_time(job, opt, value, &job->duration);
}

int opt_set_interval(struct job *job, const struct opt *opt, const char *value)
{
	return opt_time(job, opt, value, &job->interval);
}

int opt_set_text(struct job *job, const struct opt *opt, const char *value)
{
	settings_set(&job->settings, opt->name, value);
	return 0;
}

int opt_set_once(struct job *job, const struct opt *opt, const char *value)
{
	if (job_has(job, opt->name) || !*value)
		return fail_usage("give --%s exactly one %s", opt->name,
				  opt->value);
	return opt_set_text(job, opt, value);
}

int opt_set_time(struct job *job, const struct opt *opt, const char *value)
{
	u64 ns;

	return opt_time(job, opt, value, &ns);
}

int opt_add_event(struct job *job, const struct opt *opt, const char *value)
{
	settings_append(&job->settings, opt->name, ' ', value);
	return job_add_target(job, value, STK_HOOK_ENTRY, 0);
}

int opt_set_buffer(struct job *job, const struct opt *opt, const char *value)
{
	u64 size;

	if (!parse_size(value, &size) || size < STK_MIN_BUFFER ||
	    size > STK_MAX_BUFFER)
		return fail_usage(
			"'%s' is not a size for --buffer; give one from 4K to 1G",
			value);
	job->spec.buffer_size = size;
	return 0;
}

int opt_set_frequency(struct job *job, const struct opt *opt, const char *value)
{
	u64 *frequency = &job->spec.rate.frequency;

	if (!parse_number(value, frequency) || !*frequency ||
	    *frequency > MAX_FREQUENCY)
		return fail_usage(
			"'%s' is not a frequency; give one from 1 to %llu",
			value, MAX_FREQUENCY);
	settings_set_number(&job->settings, opt->name, *frequency);
	return 0;
}

int opt_set_sysroot(struct job *job, const struct opt *opt, const char *value)
{
	struct stat status;

	if (stat(value, &status) || !S_ISDIR(status.st_mode))
		return fail(
			"%s is no directory; give --sysroot the root of the traced machine's files",
			value);
	return set_path(&job->debug.sysroot, opt, value);
}

static int set_stack_size(struct job *job, const struct opt *opt,
			  const char *value)
{
	u64 size;

	if (!parse_size(value, &size) || size < STK_MIN_USTACK ||
	    size > STK_MAX_USTACK)
		return fail_usage(
			"'%s' is not a size for --stack-size; give one from 1K to 8M",
			value);
	job->spec.ustack_size = size;
	return 0;
}

const struct opt user_options[] = { OPT_LINES,
				    OPT_SYSROOT,
				    { 0, "stack-size", "SIZE",
				      "Read this much of a user stack",
				      set_stack_size },
				    {} };

const struct opt filter_options[] = {
	{ 0, "pid", "LIST", "Only these processes", set_pid },
	{ 0, "tid", "LIST", "Only these threads", set_tid },
	{ 0, "comm", "LIST", "Only tasks with these names", set_comm },
	{ 0, "cpu", "LIST", "Only these CPUs, such as 0,2-3", set_cpu },
	{ 0, "cgroup", "PATH", "Only this cgroup and those below", set_cgroup },
	{}
};

const struct opt output_options[] = {
	{ 'o', "output", "FILE", "Write a recording; - is stdout",
	  opt_set_output },
	OPT_JSON,
	{ 0, "folded", NULL, "Print folded stacks", opt_set_format },
	OPT_FLAME,
	OPT_SYMBOLS,
	OPT_FLAG(0, "strict", "Exit 3 if anything was lost"),
	{}
};

const struct opt capture_options[] = {
	{ 0, "duration", "TIME", "Stop after 10, 0.5, 250ms, 2m",
	  opt_set_duration },
	OPT_FLAG(0, "all", "Trace all tasks while PROGRAM runs"),
	{ 0, "buffer", "SIZE", "Memory for each CPU, such as 8M",
	  opt_set_buffer },
	OPT_FLAG(0, "debug", "Say how each function is hooked"),
	{}
};
