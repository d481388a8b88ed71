// SPDX-License-Identifier: GPL-2.0
/* report: shows recordings as their command would have shown them live. */
#include <limits.h>

#include "cmd/options.h"
#include "record/reader.h"
#include "view/view.h"

static const struct opt options[] = {
	{ 0, "format", "NAME", "text, folded, json, flame, pprof or perfetto",
	  opt_set_format },
	{ 0, "json", NULL, "The same as --format json", opt_set_format },
	{ 0, "folded", NULL, "The same as --format folded", opt_set_format },
	OPT_FLAME,
	OPT_FLAG(0, "raw-times", "Leave the cost of tracing in durations"),
	OPT_LINES,
	OPT_SYSROOT,
	OPT_FLAG(0, "strict", "Exit 3 if anything was lost or cut off"),
	{}
};

/* All are opened first, so that a wrong one is refused before any output. */
static int open_all(const struct job *job, struct buf *readers)
{
	int i;

	for (i = 0; i < job->nr_operands; i++) {
		struct reader *reader = buf_extend(readers, sizeof(*reader));
		const struct reader *first = reader - i;
		int err = reader_open(reader, job->operands[i]);

		if (err)
			return err;
		if (view_check_merge(&first->settings, &reader->settings))
			return fail(
				"cannot merge %s and %s: %s; report them one by one",
				first->name, reader->name, error_message());
	}
	return 0;
}

static int show(struct job *job, struct buf *readers)
{
	struct reader *reader = (void *)readers->data;
	struct stream *stream = &job->stream;
	int err;

	if (job_has(job, "format"))
		settings_set(&reader->settings, "format",
			     settings_get(&job->settings, "format"));
	if (job_has(job, "raw-times"))
		settings_set(&reader->settings, "raw-times", "1");
	job_resolve(job, false);
	err = job_open_view(job, &reader->settings, job->nr_operands > 1);
	if (err)
		return err;

	buf_for_each(reader, readers) {
		err = reader_replay(reader, stream);
		/* What came before any damage is still good. */
		if (err)
			return stream->sink->finish(stream->sink) ?: err;
	}
	return stream_finish(stream, job_has(job, "strict"));
}

static int run(struct job *job)
{
	struct buf readers = {};
	struct reader *reader;
	int err;

	err = job_expect_operands(job, 1, INT_MAX);
	err = err ?: open_all(job, &readers) ?: show(job, &readers);

	buf_for_each(reader, &readers)
		reader_close(reader);
	buf_free(&readers);
	return err;
}

const struct command report_command = {
	.name = "report",
	.summary = "Show recordings; needs neither root nor the module",
	.operands = "FILE...",
	.examples =
		"  stkctl report run.stk                   as it would have looked live\n"
		"  stkctl report --flame x.svg a.stk b.stk two runs merged, as a flame graph\n"
		"  stkctl report --format pprof run.stk >run.pb.gz\n"
		"  ssh board stkctl tasks -o - | stkctl report -\n",
	.options = { options },
	.run = run,
};
