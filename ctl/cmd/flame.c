// SPDX-License-Identifier: GPL-2.0
/* flame: draws recordings and other tools' text, or the difference of two. */
#include <unistd.h>

#include "cli/options.h"
#include "import/import.h"
#include "record/reader.h"
#include "view/flame.h"
#include "view/view.h"

struct inputs {
	struct job *job;
	struct profile profile;
	struct settings first; /* of the first recording, if there was one */
	const char *first_name;
};

static const struct opt options[] = {
	{ 'o', "output", "FILE", "Write this .svg or .html, not stdout",
	  opt_set_once },
	{ 0, "diff", "BEFORE", "Show what grew and shrank since this input",
	  opt_set_once },
	OPT_FLAG(0, "no-normalize", "Do not scale BEFORE to the same total"),
	OPT_FLAG(0, "folded", "Write folded stacks, not a picture"),
	{ 0, "title", "TEXT", "The picture's title", opt_set_once },
	OPT_FLAG(0, "reverse", "Start from the innermost frames"),
	OPT_FLAG(0, "icicle", "Put the root at the top"),
	OPT_LINES,
	OPT_SYSROOT,
	OPT_SYMBOLS,
	OPT_FLAG(0, "strict", "Exit 3 if anything was lost or cut off"),
	{}
};

static int check_recording(struct inputs *inputs, const struct reader *reader)
{
	const struct settings *settings = &reader->settings;

	if (profile_set_unit(&inputs->profile, meaning_of(settings)->unit))
		return fail("%s: %s", reader->name, error_message());
	if (!inputs->first_name) {
		inputs->first_name = reader->name;
		buf_add(&inputs->first.strings, settings->strings.data,
			settings->strings.size);
	}
	if (view_check_merge(&inputs->first, settings))
		return fail("cannot combine %s and %s: %s; draw them one by one",
			    inputs->first_name, reader->name, error_message());
	return 0;
}

/* The recordings of one side share a view, so their sums are rounded once. */
static int read_recording(struct inputs *inputs, struct reader *reader)
{
	struct job *job = inputs->job;
	int err = reader_begin(reader);

	if (err)
		return err;
	err = check_recording(inputs, reader);
	if (err)
		return err;
	err = job_fit_symbols(job, reader);
	if (err)
		return err;
	job_ask_for_symbols(job, &reader->settings);
	if (!job->stream.resolver)
		job_resolve(job, false);
	if (!job->stream.consumer)
		job->stream.consumer = flame_view_create(&reader->settings,
							 false, NULL,
							 &inputs->profile);
	return reader_replay(reader, &job->stream);
}

static int read_input(struct inputs *inputs, const char *path)
{
	struct reader reader;
	bool is_recording;
	int err;

	if (!strcmp(path, "-") && isatty(STDIN_FILENO))
		return fail_usage(
			"flame needs a FILE, or a pipe as its input; see 'stkctl flame --help'");
	err = reader_sniff(&reader, path, &is_recording);
	if (!err && is_recording)
		err = read_recording(inputs, &reader);
	else if (!err && reader.block.size) /* nothing is an empty profile */
		err = import_text(&inputs->profile, reader.fd, reader.name,
				  &reader.block, inputs->job->stream.ksyms);
	reader_close(&reader);
	return err;
}

static int read_side(struct inputs *inputs, const char *label,
		     const char *const *paths, int count)
{
	struct stream *stream = &inputs->job->stream;
	int i, err = 0;

	if (label && count > 1)
		profile_add_line(&inputs->profile, "%s: %s and %d more", label,
				 basename(*paths), count - 1);
	else if (label)
		profile_add_line(&inputs->profile, "%s: %s", label,
				 strcmp(*paths, "-") ? basename(*paths) :
						       "the input");
	for (i = 0; !err && i < count; i++)
		err = read_input(inputs, paths[i]);
	if (!err && stream->consumer)
		err = stream->consumer->finish(stream->consumer);
	stream_free(stream);
	return err;
}

static int read_all(struct inputs *inputs, const char *const *paths, int count)
{
	const char *before = settings_get(&inputs->job->settings, "diff");
	struct profile *profile = &inputs->profile;
	int i, err, nr_stdin = !strcmp(before, "-");

	for (i = 0; i < count; i++)
		nr_stdin += !strcmp(paths[i], "-");
	if (nr_stdin > 1)
		return fail_usage(
			"stdin can be read only once; name a file for the other input");
	if (!*before)
		return read_side(inputs, NULL, paths, count);

	profile->will_compare = true;
	err = read_side(inputs, "Before", &before, 1);
	if (err)
		return err;
	profile_begin_after(profile);
	return read_side(inputs, "After", paths, count);
}

static void settle(const struct job *job, struct profile *profile)
{
	if (!profile_settle(profile)) {
		notice("the values are large, and so were rounded to %u decimals",
		       profile->decimals);
		profile_add_line(profile, "Values were rounded to %u decimals.",
				 profile->decimals);
	}
	if (!job_has(job, "no-normalize") && profile->total &&
	    profile->total_before)
		profile->scale = (double)profile->total / profile->total_before;
}

static int write_folded(struct job *job, const struct profile *profile)
{
	struct output *file = &job->picture.file;
	struct profile __free(profile) reversed = {};
	int err;

	if (job->picture.reverse) {
		profile_reverse(&reversed, profile);
		profile = &reversed;
	}
	err = output_begin(file);
	if (!err)
		err = profile_write_folded(profile, file->fd, file->name);
	return output_end(file, err);
}

static int open_output(struct job *job)
{
	const char *path = settings_get(&job->settings, "output");

	job->picture.reverse = job_has(job, "reverse");
	job->picture.icicle = job_has(job, "icicle");
	if (job_has(job, "folded"))
		return output_open(&job->picture.file, *path ? path : "-");
	return picture_open(&job->picture, *path ? path : "-");
}

static int write_output(struct inputs *inputs)
{
	const struct profile *profile = &inputs->profile;
	struct job *job = inputs->job;
	bool has_losses = profile->has_losses;
	int err;

	settle(job, &inputs->profile);
	err = job_has(job, "folded") ? write_folded(job, profile) :
				       picture_write(&job->picture, profile);
	if (err)
		return err;
	if (!profile->total && !profile->total_before)
		notice("the input has no samples");
	if (inputs->first_name && !tally_report(&job->stream.tally))
		has_losses = true;
	return has_losses && job_has(job, "strict") ? ERR_LOST : 0;
}

static int run(struct job *job)
{
	static const char *const only_stdin[] = { "-" };
	const char *const *paths = (const char *const *)job->operands;
	struct inputs inputs = { .job = job };
	int err;

	if (job_has(job, "title"))
		profile_set_title(&inputs.profile,
				  settings_get(&job->settings, "title"));
	err = open_output(job);
	if (!err)
		err = read_all(&inputs, job->nr_operands ? paths : only_stdin,
			       job->nr_operands ?: 1);
	if (!err)
		err = write_output(&inputs);

	profile_free(&inputs.profile);
	settings_free(&inputs.first);
	return err;
}

const struct command flame_command = {
	.name = "flame",
	.summary =
		"Draw a flame graph of recordings, or of other tools' output",
	.operands = "[FILE]...",
	.examples =
		"  stkctl flame run.stk -o run.svg                 from a recording\n"
		"  perf script | stkctl flame -o perf.html         from another tool\n"
		"  stkctl flame --diff old.stk new.stk >diff.svg   what grew, and what shrank\n"
		"  ssh board stkctl profile -o - | stkctl flame >board.svg\n",
	.options = { options },
	.run = run,
};
