// SPDX-License-Identifier: GPL-2.0
/* The steps that commands share, between their options and their output. */
#include <fcntl.h>
#include <limits.h>
#include <stk/version.h>
#include <unistd.h>

#include "cli/command.h"
#include "debuginfo/describer.h"
#include "target/app_event.h"
#include "target/counter.h"
#include "target/hook.h"
#include "target/late.h"
#include "module/machine.h"
#include "target/user_hook.h"
#include "record/writer.h"
#include "unwind/resolver.h"
#include "util/file.h"
#include "util/parse.h"
#include "view/flame.h"
#include "view/view.h"

/* Each has the letters of the tool that it replaces, and those two disagree. */
static int check_duration(const struct job *job)
{
	const char *option = job->command->not_duration.name;
	char letter = job->command->not_duration.letter;
	u64 ns;
	int i;

	if (!option || !job_has(job, option))
		return 0;
	for (i = 0; i < job->nr_operands; i++) {
		if (parse_time(job->operands[i], &ns))
			return fail_usage(
				"in %s, -%c is --%s, since the old funcgraph and stackcount have -d and -D the other way round; for a duration, write -%c %s",
				job->command->name, letter, option,
				letter == 'D' ? 'd' : 'D', job->operands[i]);
	}
	return 0;
}

int job_count_operands(const struct job *job)
{
	const struct command *command = job->command;
	const char *word = command->operands;
	int err = check_duration(job), min = 0, max = 0;

	if (err)
		return err;
	for (; *word; word += strspn(word, " ")) {
		min += *word != '[';
		max++;
		word += strcspn(word, " ");
	}
	if (strstr(command->operands, "..."))
		max = INT_MAX;
	if (job->nr_operands < min)
		return fail_usage("%s needs %s; see 'stkctl %s --help'",
				  command->name, command->operands,
				  command->name);
	if (job->nr_operands > max)
		return fail_usage(
			"%s does not expect '%s'; see 'stkctl %s --help'",
			command->name, job->operands[max], command->name);
	return 0;
}

int job_pid_operand(const struct job *job, u32 *pid)
{
	u64 number;

	if (!parse_number(job->operands[0], &number) || !number ||
	    number > INT32_MAX)
		return fail_usage(
			"'%s' is not a process id; give a number such as 4711",
			job->operands[0]);
	*pid = number;
	return 0;
}

int job_add_target(struct job *job, const char *text, enum stk_hook_kind kind,
		   unsigned int flags)
{
	struct target target;
	int err;

	if (job_has(job, "regexp"))
		flags |= TARGET_REGEX;
	flags |= job->command->target_flags;
	err = target_parse(&target, text, kind, flags);
	if (target.is_counter)
		buf_add(&job->counters, &target, sizeof(target));
	else
		buf_add(target.file ? &job->user_targets : &job->targets,
			&target, sizeof(target));
	return err;
}

int job_add_operands(struct job *job)
{
	int err = 0, i;

	for (i = 0; !err && i < job->nr_operands; i++) {
		settings_append(&job->settings, "targets", ' ',
				job->operands[i]);
		err = job_add_target(job, job->operands[i], STK_HOOK_ENTRY, 0);
	}
	return err;
}

int job_add_optional(struct job *job, const char *const *names,
		     enum stk_hook_kind kind)
{
	int err = 0;

	for (; !err && *names && info_has(&job->info, STK_FEATURE_RETURN);
	     names++)
		err = job_add_target(job, *names, kind, TARGET_OPTIONAL);
	return err;
}

int job_find_lines(struct job *job)
{
	struct target *target;
	int err = 0;

	buf_for_each(target, &job->targets) {
		if (err || !target->line || target->matches.size)
			continue;
		err = debug_find_line(&job->debug, target);
		if (target->waits && !target->matches.size)
			err = 0;
	}
	return err;
}

int job_hook(struct job *job, struct capture *capture)
{
	bool debug = job_has(job, "debug");
	int err;

	job->probe_spec.debug = &job->debug;
	job->probe_spec.kernel_word = machine_word_size();
	capture->probe_spec = &job->probe_spec;
	late_mark_waiting(&job->info, &job->targets, job->program);
	late_mark_waiting(&job->info, &job->counters, job->program);
	err = job_find_lines(job);
	if (err)
		return err;
	err = hook_targets(capture, &job->info, &job->targets, debug);
	if (err)
		return err;
	err = user_hook_targets(capture, &job->info, &job->user_targets,
				&job->spec.filter,
				job->program ? job->program[0] : NULL, debug);
	if (err)
		return err;
	return hook_counters(capture, &job->info, &job->counters,
			     job->spec.rate, debug);
}

int job_answer(struct job *job, struct capture *capture)
{
	int err = late_answer(capture, &job->targets, job_has(job, "debug"));

	if (err)
		return err;
	return app_events_answer(capture, &job->counters);
}

void job_note_error(struct job *job, const char *consequence)
{
	job_note(job, "%s (%s)", consequence, error_message());
}

bool job_can_use(struct job *job, enum stk_feature feature,
		 const char *consequence)
{
	if (!info_require(&job->info, feature))
		return true;
	job_note_error(job, consequence);
	return false;
}

int job_connect(struct job *job)
{
	int err = netlink_open(&job->nl);

	if (err)
		return err;
	err = info_query(&job->nl, &job->info);
	if (err)
		return err;
	return job_describe_symbols(job);
}

int job_require_unwinder(const struct job *job)
{
	if (!resolver_is_built_in && !job->output)
		return fail(
			"the thin stkctl can't unwind user stacks; record them with -o FILE, and report that with the full build");
	return 0;
}

static bool has_user_targets(const struct job *job)
{
	return job->user_targets.size || app_events_any(&job->counters);
}

int job_check_rate(const struct job *job)
{
	if ((job->spec.rate.period || job->spec.rate.frequency) &&
	    (job->targets.size || job->user_targets.size))
		return fail_usage(
			"every call of a function counts; leave out -F and --period");
	return 0;
}

int job_check_stacks(struct job *job)
{
	bool kernel_only = job_has(job, "kernel-stacks-only");
	bool user_only = job_has(job, "user-stacks-only");

	if (kernel_only && user_only)
		return fail_usage("-K and -U exclude each other; choose one");
	if (kernel_only && has_user_targets(job))
		return fail_usage(
			"a target in user space has no kernel stack; leave out -K");
	if (kernel_only || user_only)
		settings_set(&job->settings, "delimited", "");
	return 0;
}

static bool takes_only_samples(const struct job *job)
{
	const struct target *target;

	buf_for_each(target, &job->counters) {
		if (strcmp(target->text, COUNTER_CLOCK))
			return false;
	}
	return !job->targets.size && !job->user_targets.size &&
	       (!job->spec.span ||
		capture_may_sample_sleepers(&job->info, &job->spec));
}

static int require_event_stacks(const struct job *job)
{
	if (takes_only_samples(job) &&
	    info_has(&job->info, STK_FEATURE_SAMPLE_USTACK))
		return 0;
	return info_require(&job->info, STK_FEATURE_EVENT_USTACK);
}

/* Where user stacks can't be had, the default is to do without. */
int job_choose_stacks(struct job *job)
{
	bool user_only = job_has(job, "user-stacks-only");
	int err;

	if (!user_only)
		job->spec.collect |= STK_COLLECT_KSTACK;
	if (job_has(job, "plain-unwind"))
		job->spec.collect |= STK_COLLECT_PLAIN_UNWIND;
	if (job_has(job, "kernel-stacks-only") || job->spec.is_black_box)
		return 0;

	err = job_require_unwinder(job);
	if (!err)
		err = require_event_stacks(job);
	if (err && (user_only || has_user_targets(job)))
		return err;
	if (err) {
		job_note_error(job, "showing kernel stacks only");
		return 0;
	}
	job->spec.collect |= STK_COLLECT_USTACK;
	settings_set(&job->settings, "user", "1");
	return 0;
}

void job_resolve(struct job *job, bool is_live)
{
	job->stream.describer = describer_create(&job->stream, &job->settings,
						 &job->debug, is_live,
						 analysis_hides_kernel);
	if (is_live && !job_has(job, "user"))
		return;
	job->stream.resolver = resolver_create(
		&job->stream,
		(struct search_path){ job->debug.sysroot, is_live },
		job_has(job, "lines"));
}

bool job_folds(const struct job *job)
{
	const char *format = settings_get(&job->settings, "format");

	return !strcmp(format, "folded") || !strcmp(format, "flame");
}

int job_open_view(struct job *job, const struct settings *settings,
		  bool merging)
{
	struct consumer **consumer = &job->stream.consumer;
	int err = 0;

	if (!settings_is(settings, "format", "flame"))
		err = view_open(job->view, settings, merging, consumer);
	else if (!job->picture.file.path)
		err = picture_open(&job->picture, "-");
	if (err)
		return err;
	if (settings_is(settings, "format", "flame"))
		*consumer = flame_view_create(settings, merging, &job->picture,
					      NULL);
	job_ask_for_symbols(job, settings);
	to_view(*consumer)->sysroot = job->debug.sysroot;
	return 0;
}

void job_describe(struct job *job)
{
	if (!job_has(job, "command"))
		settings_set(&job->settings, "command", job->command->name);
	settings_set(&job->settings, "version", STK_VERSION);
	machine_describe(&job->settings);
}

int job_open_stream(struct job *job)
{
	job_describe(job);
	job_resolve(job, true);
	if (job->output)
		return writer_open(job->output, &job->stream.consumer);
	return job_open_view(job, &job->settings, false);
}

int job_redirect(struct job *job)
{
	int fd __free(fd) = -1, err;

	if (!job->output || !strcmp(job->output, "-"))
		return 0;
	fd = open(job->output, O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC,
		  FILE_PRIVATE);
	if (fd < 0)
		return fail("cannot write %s: %m; give -o another path",
			    job->output);
	err = file_take_over(fd, job->output);
	dup2(fd, STDOUT_FILENO);
	return err;
}

int job_end_stream(struct job *job)
{
	int err = stream_put_time(&job->stream, REC_END, job->elapsed);

	if (err)
		return err;
	return stream_finish(&job->stream, job_has(job, "strict"));
}

static void free_targets(struct buf *targets)
{
	struct target *target;

	buf_for_each(target, targets)
		target_free(target);
	buf_free(targets);
}

void job_forget_targets(struct job *job)
{
	free_targets(&job->targets);
	free_targets(&job->user_targets);
	free_targets(&job->counters);
}

const char *job_keep(struct job *job, const char *text)
{
	return map_key(map_get(&job->words, text, strlen(text), 0));
}

void job_free(struct job *job)
{
	stream_free(&job->stream);
	output_free(&job->picture.file);
	probe_spec_free(&job->probe_spec);
	debug_free(&job->debug);
	ksyms_free(&job->ksyms);
	info_free(&job->info);
	netlink_close(&job->nl);
	job_forget_targets(job);
	perf_counters_free(&job->perf_counters);
	map_free(&job->words);
	buf_free(&job->notes);
	filter_free(&job->spec.filter);
	settings_free(&job->settings);
}
