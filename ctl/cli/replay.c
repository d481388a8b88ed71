// SPDX-License-Identifier: GPL-2.0
/* Shows recordings, for the commands that read them. */
#include <sys/stat.h>

#include "cli/options.h"
#include "record/reader.h"
#include "util/file.h"
#include "view/view.h"

/* All are opened first, so that a wrong one is refused before any output. */
static int open_all(char **paths, int count, struct buf *readers)
{
	int i;

	for (i = 0; i < count; i++) {
		struct reader *reader = buf_extend(readers, sizeof(*reader));
		const struct reader *first = reader - i;
		int err = reader_open(reader, paths[i]);

		if (err)
			return err;
		if (view_check_merge(&first->settings, &reader->settings))
			return fail(
				"cannot merge %s and %s: %s; report them one by one",
				first->name, reader->name, error_message());
	}
	return 0;
}

/* A filter on what was not recorded would pass nothing, and look like an answer. */
static int check_filter(const struct filter *filter,
			const struct reader *reader)
{
	u64 collected = settings_has(&reader->settings, "collected") ?
				settings_number(&reader->settings,
						"collected") :
				UINT64_MAX;
	const char *option = NULL;

	if (filter->cgroup)
		return fail_usage(
			"a recording has no cgroups; give --cgroup when recording");
	if (filter->cpus.size && analysis_sums_cpus(&reader->settings))
		option = "cpu";
	if (filter->comms.size && !(collected & STK_COLLECT_COMM))
		option = "comm";
	if (filter->pids.size && !(collected & STK_COLLECT_TGID))
		option = "pid";
	if (filter->tids.size && !(collected & STK_COLLECT_TID))
		option = "tid";
	return option ?
		       fail("%s does not tell events apart by --%s; give that when recording",
			    reader->name, option) :
		       0;
}

/* The options that only change how events are shown. */
static void override(const struct job *job, struct settings *settings)
{
	static const char *const options[] = { "format", "raw-times", "sort" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(options); i++) {
		if (job_has(job, options[i]))
			settings_set(settings, options[i],
				     settings_get(&job->settings, options[i]));
	}
}

/* Opening the output would empty it. */
static int check_output(const struct job *job, const struct reader *reader)
{
	struct stat status;

	if (job->output && file_is_at(reader->fd, job->output, &status) &&
	    S_ISREG(status.st_mode))
		return fail_usage("%s is being read; give -o another file",
				  job->output);
	return 0;
}

static int show(struct job *job, struct buf *readers)
{
	struct reader *reader = (void *)readers->data;
	struct stream *stream = &job->stream;
	int err = job_redirect(job);

	job_resolve(job, false);
	if (err)
		return err;
	err = job_open_view(job, &reader->settings,
			    buf_count(readers, *reader) > 1);
	if (err)
		return err;
	if (!filter_is_empty(&job->spec.filter))
		to_view(stream->consumer)->only = &job->spec.filter;

	buf_for_each(reader, readers) {
		err = job_fit_symbols(job, reader);
		if (!err)
			err = reader_replay(reader, stream);
		/* What came before any damage is still good. */
		if (err) {
			int finish_err =
				stream->consumer->finish(stream->consumer);

			return finish_err ? finish_err : err;
		}
	}
	return stream_finish(stream, job_has(job, "strict"));
}

int job_replay(struct job *job, char **paths, int count,
	       int (*adapt)(struct job *job, struct settings *settings))
{
	struct buf __free(buf) readers = {};
	struct reader *reader;
	int err = open_all(paths, count, &readers);

	buf_for_each(reader, &readers) {
		if (!err)
			err = check_filter(&job->spec.filter, reader);
		if (!err)
			err = check_output(job, reader);
		if (!err)
			err = job_fit_symbols(job, reader);
	}
	if (!err) {
		reader = (void *)readers.data;
		override(job, &reader->settings);
		err = adapt(job, &reader->settings);
		if (!err)
			err = job_check_sort(job, &reader->settings);
		if (!err)
			err = show(job, &readers);
	}
	buf_for_each(reader, &readers)
		reader_close(reader);
	return err;
}
