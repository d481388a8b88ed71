// SPDX-License-Identifier: GPL-2.0
/* Tells the formats apart by the first lines, and runs the right reader. */
#include "import/import.h"
#include "import/input.h"

#define PREVIEW_LINES 1000

/* An earlier format's text may hold lines that a later one claims. */
static const struct text_format *const formats[] = {
	&bpftrace_format, &sysrq_format, &stap_format,
	&perf_format,	  &bcc_format,	 &folded_format,
};

#define FOLDED (ARRAY_SIZE(formats) - 1)

/* Returns the index of the first format that claims @line, or one past all. */
static size_t claimant(char *line)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(formats) && !formats[i]->claims(line))
		i++;
	return i;
}

static const struct text_format *detect(const struct lines *lines)
{
	size_t best = ARRAY_SIZE(formats), nr_lines = 0, nr_folded = 0;
	struct lines preview;
	bool is_whole;
	char *line;

	lines_preview(lines, &preview);
	while (nr_lines < PREVIEW_LINES && (line = lines_next(&preview))) {
		size_t index;

		if (is_chatter(line))
			continue;
		index = claimant(line);
		best = min_u64(best, index);
		nr_folded += index == FOLDED;
		nr_lines++;
	}
	is_whole = lines->at_end && nr_lines < PREVIEW_LINES;
	lines_close(&preview);

	/* A name may look like anything, so folded text goes by the majority. */
	if (2 * nr_folded > nr_lines)
		return &folded_format;
	if (best < FOLDED)
		return formats[best];
	/* A dump may come after any number of messages that have no prefix. */
	return is_whole ? &folded_format : &sysrq_format;
}

int import_text(struct profile *profile, int fd, const char *name,
		const struct buf *head)
{
	struct input in = { .profile = profile };
	int err;

	err = lines_open(&in.lines, fd, name, head);
	err = err ?: detect(&in.lines)->read(&in) ?: in.lines.err;
	if (!err && !in.nr_stacks)
		err = fail(
			"%s holds no stacks; give a recording, folded text, or the output of perf script, SystemTap, BCC, bpftrace or sysrq-t",
			name);

	lines_close(&in.lines);
	buf_free(&in.frames);
	map_free(&in.series);
	return err;
}
