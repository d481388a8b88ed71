// SPDX-License-Identifier: GPL-2.0
/* Tells the formats apart by the first lines, and runs the right reader. */
#include "import/import.h"
#include "import/input.h"
#include "import/log.h"

#define PREVIEW_LINES 1000

/* An earlier format's text may hold lines that a later one claims. */
static const struct text_format *const formats[] = {
	&bpftrace_format, &sysrq_format, &stap_format,
	&perf_format,	  &bcc_format,
};

#define NONE ARRAY_SIZE(formats)

/* What the first lines show. Chatter counts for nothing but the spacing. */
struct signs {
	size_t claimed, hinted; /* the earliest of @formats */
	size_t nr_lines, nr_folded, nr_logged;
	bool has_folded_stack; /* with more than one frame */
	bool has_count; /* on a line of its own */
	bool has_neighbours; /* two lines with no empty one between */
	bool has_wide_gap; /* two lines with several */
};

static void add_line(struct signs *signs, char *line)
{
	size_t i = 0;
	u64 caller;

	signs->nr_lines++;
	/* A kernel's message may look like anything, but is no other tool's. */
	if (log_message(line, &caller) != after_blanks(line) &&
	    !sysrq_format.claims(line)) {
		signs->nr_logged++;
		return;
	}
	while (i < NONE && !formats[i]->claims(line))
		i++;
	signs->claimed = min_u64(signs->claimed, i);
	signs->has_count |= bcc_format.claims(line);
	/* A count alone is also a folded line with an empty stack. */
	signs->nr_folded += i == NONE ? folded_format.claims(line) :
					formats[i] == &bcc_format;
	signs->has_folded_stack |= strchr(line, ';') &&
				   folded_format.claims(line);

	for (i = 0; i < signs->hinted; i++) {
		if (formats[i]->hints && formats[i]->hints(line))
			signs->hinted = i;
	}
}

static void survey(const struct lines *lines, struct signs *signs)
{
	struct lines __free(lines) preview;
	u64 latest = 0;
	char *line;

	*signs = (struct signs){ .claimed = NONE, .hinted = NONE };
	lines_preview(lines, &preview);
	while (signs->nr_lines < PREVIEW_LINES &&
	       (line = lines_next(&preview))) {
		if (!*line)
			continue;
		signs->has_neighbours |= latest && preview.number == latest + 1;
		signs->has_wide_gap |= latest && preview.number > latest + 2;
		latest = preview.number;
		if (!is_chatter(line))
			add_line(signs, line);
	}
}

static const struct text_format *choose(const struct signs *signs,
					bool is_whole)
{
	/* A name may look like anything, so folded text goes by the majority. */
	if (2 * signs->nr_folded > signs->nr_lines)
		return &folded_format;
	/* A dump may come after any number of messages. */
	if (!is_whole && 2 * signs->nr_logged > signs->nr_lines)
		return &sysrq_format;
	if (signs->claimed != NONE)
		return formats[signs->claimed];
	if (2 * signs->nr_logged > signs->nr_lines && !signs->has_folded_stack)
		return &sysrq_format;
	if (signs->hinted != NONE && !signs->has_folded_stack)
		return formats[signs->hinted];
	return is_whole ? &folded_format : &sysrq_format;
}

static int read_text(struct input *in)
{
	const struct text_format *format;
	struct signs signs;
	int err;

	survey(&in->lines, &signs);
	format = choose(&signs,
			in->lines.at_end && signs.nr_lines < PREVIEW_LINES);
	/* SystemTap's stacks of one frame, with no counts, look the same. */
	in->lines.is_spaced = !signs.has_neighbours &&
			      (format != &stap_format || signs.has_count ||
			       signs.has_wide_gap);
	err = format->read(in);
	if (err)
		return err;
	if (in->lines.err)
		return in->lines.err;
	if (!in->nr_stacks)
		return fail(
			"%s holds no stacks; give a recording, folded text, or the output of perf script, SystemTap, BCC, bpftrace or sysrq-t",
			in->lines.name);
	if (in->ksyms && !in->has_used_ksyms)
		notice("%s is no log of a kernel without kallsyms, so %s was not used",
		       in->lines.name, in->ksyms->path);
	input_report_lines(in);
	return 0;
}

int import_text(struct profile *profile, int fd, const char *name,
		const struct buf *head, struct ksyms *ksyms)
{
	struct input in = { .profile = profile, .ksyms = ksyms };
	int err = lines_open(&in.lines, fd, name, head);

	if (!err)
		err = read_text(&in);

	lines_free(&in.lines);
	buf_free(&in.frames);
	map_free(&in.series);
	return err;
}
