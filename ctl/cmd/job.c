// SPDX-License-Identifier: GPL-2.0
/* The steps that commands share, between their options and their output. */
#include <stk/version.h>

#include "cmd/command.h"
#include "kernel/machine.h"
#include "record/writer.h"
#include "view/view.h"

int job_expect_operands(const struct job *job, int min, int max)
{
	const struct command *command = job->command;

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

int job_add_target(struct job *job, const char *text, enum stk_hook_kind kind,
		   unsigned int flags)
{
	struct target *target = buf_extend(&job->targets, sizeof(*target));

	if (job_has(job, "regexp"))
		flags |= TARGET_REGEX;
	return target_parse(target, text, kind, flags);
}

bool job_can_use(struct job *job, enum stk_feature feature,
		 const char *consequence)
{
	if (!info_require(&job->info, feature))
		return true;
	buf_add_str(&job->notes, consequence);
	buf_add_str(&job->notes, " (");
	buf_add_str(&job->notes, error_message());
	buf_add(&job->notes, ")", sizeof(")"));
	return false;
}

int job_connect(struct job *job)
{
	return netlink_open(&job->nl) ?: info_query(&job->nl, &job->info);
}

int job_open_stream(struct job *job)
{
	settings_set(&job->settings, "command", job->command->name);
	settings_set(&job->settings, "version", STK_VERSION);
	machine_describe(&job->settings);
	if (job->output)
		return writer_open(job->output, &job->stream.sink);
	return view_open(&job->settings, false, &job->stream.sink);
}

int job_end_stream(struct job *job)
{
	return stream_put_time(&job->stream, REC_END) ?:
		       stream_finish(&job->stream, job_has(job, "strict"));
}

void job_free(struct job *job)
{
	struct target *target;

	stream_free(&job->stream);
	info_free(&job->info);
	netlink_close(&job->nl);
	buf_for_each(target, &job->targets)
		target_free(target);
	buf_free(&job->targets);
	buf_free(&job->notes);
	filter_free(&job->spec.filter);
	settings_free(&job->settings);
}
