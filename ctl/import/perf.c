// SPDX-License-Identifier: GPL-2.0
/* Reads perf script's output: a line for each sample, and one for each frame. */
#include "import/perf_head.h"
#include "import/symbol.h"

struct perf {
	struct input *in;
	u64 nr_heads;
	unsigned int fields; /* of the first */
	bool has_periods; /* of the first that is wanted */
	u64 nr_samples;
	u64 nr_losses;

	/* The sample that is open. */
	u64 first_line; /* 0 if there is none */
	bool is_wanted;
	bool is_bare; /* its first line could be any text */
	u64 value;
	struct buf comm, event, frame;
};

static bool is_frame(const char *line)
{
	const char *text = after_blanks(line);
	size_t digits = strspn(text, HEX_DIGITS);

	return text > line && digits && (!text[digits] || text[digits] == ' ');
}

static bool perf_claims(char *line)
{
	struct perf_head head;

	/* SystemTap indents a count with a tab, but does not pad it. */
	if (*line == '\t')
		return is_frame(line) && !is_all(line + 1, DIGITS);
	perf_head_parse(&head, line);
	if (head.fields & PERF_TIME ||
	    (head.fields & PERF_PID && (head.frame || head.event.start)))
		return true;
	/* To the column, since stackcount -v has addresses too. */
	return head.frame &&
	       head.frame + strspn(head.frame, HEX_DIGITS) !=
		       line + strlen("  ffffffffffffffff") &&
	       *line == ' ';
}

static void set_text(struct buf *buf, const char *start, const char *end)
{
	buf->size = 0;
	buf_add(buf, start, end - start);
}

static int end_sample(struct perf *perf)
{
	struct input *in = perf->in;
	u64 first_line = perf->first_line;

	perf->first_line = 0;
	if (first_line && perf->is_bare && !input_depth(in))
		return fail(
			"%s, line %llu: this is no sample of perf script's; remove it",
			in->lines.name, first_line);
	if (!first_line || !perf->is_wanted) {
		in->frames.size = 0;
		return 0;
	}
	if (!input_depth(in) && perf->frame.size) {
		buf_str(&perf->frame);
		push_perf_symbol(in, perf->frame.data);
	}
	if (perf->comm.size)
		input_push(in, perf->comm.data,
			   perf->comm.data + perf->comm.size, KIND_TASK);
	perf->nr_samples++;
	return input_commit(in, perf->value);
}

/* "cpu_atom/cycles/" and "cpu_core/cycles/" are one event on a hybrid CPU. */
static void set_event(struct perf *perf, struct word event)
{
	if (event.start && (skip(&event.start, "cpu_core/") ||
			    skip(&event.start, "cpu_atom/")))
		event.end = memchr(event.start, '/', event.end - event.start) ?:
				    event.end;
	set_text(&perf->event, event.start, event.end);
}

static int begin_sample(struct perf *perf, const struct perf_head *head)
{
	struct input *in = perf->in;

	if (!perf->nr_heads++)
		perf->fields = head->fields;
	if (head->fields != perf->fields)
		return fail_line(
			&in->lines,
			"this is no sample like the first; give all of one run of perf script, and nothing else");

	perf->first_line = in->lines.number;
	perf->is_bare = !head->fields && !head->frame;
	set_text(&perf->comm, head->comm.start, head->comm.end);
	set_text(&perf->frame, head->frame,
		 head->frame ? strchr(head->frame, '\0') : NULL);
	set_event(perf, head->event);
	perf->is_wanted = input_wants(in, buf_str(&perf->event));
	if (perf->nr_heads == 1)
		perf->has_periods = head->period.start;

	perf->value = 1;
	if (!perf->is_wanted || !perf->has_periods)
		return 0;
	if (!head->period.start)
		return fail_line(
			&in->lines,
			"this sample has no period, as the first does; give one run of perf script");
	*head->period.end = '\0';
	return input_value(in, head->period.start, &perf->value);
}

static void read_comment(struct perf *perf, char *line)
{
	static const char *const kept[] = { "# captured on*", "# hostname *",
					    "# os release *", "# cmdline *",
					    NULL };
	char *colon = strchr(line, ':');

	if (colon && fits_any(line, kept))
		profile_add_line(perf->in->profile, "%.*s%s",
				 (int)(trim_end(line, colon) - line - 2),
				 line + 2, colon);
}

/* -F +srcline puts "  file:line" or "  object[offset]" under each frame. */
static bool is_source(const struct perf *perf, const char *line,
		      const struct perf_head *head)
{
	return perf->first_line && strspn(line, " ") == 2 && !head->fields &&
	       !head->frame;
}

static int read_frame(struct perf *perf, char *line)
{
	static const struct perf_head none;

	/* With -F ip,sym a sample's first line is empty. */
	if (!perf->first_line && perf->fields)
		return fail_line(
			&perf->in->lines,
			"this frame belongs to no sample; give perf script's output as it was printed");
	if (!perf->first_line && begin_sample(perf, &none))
		return ERR_FAILED;
	if (perf->is_wanted || perf->is_bare)
		push_perf_symbol(perf->in, after_blanks(line));
	return 0;
}

static int read_line(struct perf *perf, char *line)
{
	struct perf_head head;

	if (*line == '\t' && is_frame(line))
		return read_frame(perf, line);
	if (!*line)
		return end_sample(perf);

	perf_head_parse(&head, line);
	/* A terminal turns the tab into spaces. */
	if (perf->first_line && !perf->frame.size && is_frame(line) &&
	    head.frame == after_blanks(line))
		return read_frame(perf, line);
	if (is_source(perf, line, &head))
		return 0;
	if (!(head.fields & PERF_TIME) || *line == '#') {
		read_comment(perf, line);
		if (input_skips(perf->in, line))
			return 0;
	}
	perf->nr_losses += !head.is_sample && strstr(line, "PERF_RECORD_LOST");
	return end_sample(perf)	      ?:
		       head.is_sample ? begin_sample(perf, &head) :
					0;
}

/* A sample weighs its period, as in perf report. */
static int describe(struct perf *perf)
{
	struct input *in = perf->in;
	const char *event = map_key(map_at(&in->series, 0));
	bool is_clock = begins(event, "cpu-clock") ||
			begins(event, "task-clock");
	const char *unit = is_clock		   ? "nanoseconds" :
			   begins(event, "cycles") ? "cycles" :
						     "events";

	profile_add_line(in->profile, "%llu samples%s%s, from perf",
			 perf->nr_samples, *event ? " of " : "", event);
	input_report_series(in, "perf script --per-event-dump splits them");
	if (perf->nr_losses)
		input_remark(
			in,
			"perf lost samples %llu times; record with a larger -m",
			perf->nr_losses);
	return input_describe(in, *event ? event : "perf samples",
			      perf->has_periods ? unit : "samples");
}

static int perf_read(struct input *in)
{
	struct perf perf = { .in = in };
	char *line;
	int err = 0;

	while (!err && (line = lines_next(&in->lines)))
		err = read_line(&perf, line);
	err = err ?: in->lines.err ?: end_sample(&perf);
	if (!err && perf.nr_samples)
		err = describe(&perf);
	buf_free(&perf.comm);
	buf_free(&perf.event);
	buf_free(&perf.frame);
	return err;
}

const struct text_format perf_format = { perf_claims, perf_read };
