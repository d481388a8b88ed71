// SPDX-License-Identifier: GPL-2.0
/* Takes a task dump, and puts it in the stream. */
#include "cli/command.h"
#include "module/file_locks.h"
#include "module/symbolizer.h"
#include "module/mappings.h"

/* Takes all of the dump before printing any, so slow output cannot smear it. */
static int read_dump(struct job *job, const struct capture *capture,
		     struct buf *records)
{
	const char *states = settings_get(&job->settings, "state");
	u64 blocked_for = settings_number(&job->settings, "blocked-for");
	struct netlink *nl = &job->nl;
	int err;

	request_begin(nl, STK_CMD_TASKS);
	if (*states)
		request_put(nl, STK_A_STATES, states, strlen(states) + 1);
	if (blocked_for)
		request_put_u64(nl, STK_A_BLOCKED_FOR, blocked_for);
	if (capture->fd >= 0)
		request_put_u32(nl, STK_A_FD, capture->fd);
	request_put_flag(nl, STK_A_SCHED, job_has(job, "sched"));
	request_put_flag(nl, STK_A_CHAINS, job_has(job, "chains"));
	err = filter_call(&job->spec.filter, nl, &job->info, "dump the tasks");
	if (!err)
		reply_collect(nl, STK_A_RECORDS, records);
	return err;
}

void job_describe_dump(struct job *job)
{
	if (info_has(&job->info, STK_FEATURE_WORKERS))
		settings_set(&job->settings, "has-workers", "1");
	if (info_has(&job->info, STK_FEATURE_LOCKS))
		settings_set(&job->settings, "has-locks", "1");
}

int job_dump(struct job *job)
{
	struct symbolizer symbolizer = { .nl = &job->nl,
					 .stream = &job->stream };
	bool user = job_has(job, "user");
	struct capture capture = { .fd = -1 };
	struct mappings mappings = {};
	int err = info_require(&job->info, STK_FEATURE_TASKS);

	if (!err && user)
		err = job_require_unwinder(job);
	if (!err && user)
		err = capture_open_for_threads(&capture, &job->nl, &job->info,
					       job->spec.ustack_size);
	if (job_has(job, "chains"))
		file_locks_describe(&job->settings);
	if (!err)
		err = job_open_stream(job);
	if (!err)
		err = read_dump(job, &capture, &symbolizer.records);
	if (!err)
		err = stream_put_settings(&job->stream, &job->settings);
	if (!err && user)
		err = mappings_put(&mappings, &capture, &job->stream);
	if (!err)
		err = symbolizer_put(&symbolizer, false);

	mappings_free(&mappings);
	capture_close(&capture);
	symbolizer_free(&symbolizer);
	if (err)
		return err;
	return job_end_stream(job);
}
