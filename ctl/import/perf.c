// SPDX-License-Identifier: GPL-2.0
/* Reads perf script's output: a line for each sample, and one for each frame. */
#include <stdlib.h>

#include "import/log.h"
#include "import/perf_head.h"
#include "import/symbol.h"

#define COMM_WIDTH 15

struct perf {
	struct input *in;
	u64 nr_heads;
	unsigned int fields; /* of the first */
	bool has_comms; /* the same */
	bool has_periods;
	bool has_chains; /* frames come on lines of their own */
	u64 nr_samples;
	u64 nr_lost;

	/* The sample that is open. */
	u64 first_line; /* 0 if there is none */
	bool is_doubtful; /* its first line could be any text, until a frame follows */
	bool is_wanted;
	unsigned int own_fields;
	u64 value;
	struct buf comm, event, period, frame;
};

/* Whether it is a sample even if no frame follows. */
static bool is_certain(const struct perf_head *head)
{
	unsigned int ids = head->fields & (PERF_PID | PERF_TIME);

	return ids == (PERF_PID | PERF_TIME) ||
	       (ids && (head->frame || head->event.start));
}

static bool perf_claims(char *line)
{
	struct perf_head head;

	perf_head_parse(&head, line);
	/* Only perf pads an address on the left. */
	return (begins(line, "\t ") && perf_is_exact_frame(line)) ||
	       (head.fields & PERF_TIME && is_certain(&head));
}

/* BCC's stackcount -v has addresses too. */
static bool perf_hints(char *line)
{
	struct perf_head head;

	perf_head_parse(&head, line);
	return head.frame || head.fields & PERF_TIME || is_certain(&head) ||
	       perf_is_frame(line, *line == '\t');
}

/* With -F ip,sym only the empty lines tell call graphs from samples of one frame. */
static bool has_blocks(const struct lines *lines)
{
	bool in_block = false, after_block = false, found = false;
	struct lines __free(lines) preview;
	char *line;

	lines_preview(lines, &preview);
	while (!found && (line = lines_next(&preview))) {
		bool is_frame = perf_is_frame(line, true);

		found = is_frame && after_block;
		after_block = !*line && (in_block || after_block);
		in_block = is_frame;
	}
	return found;
}

static void set_text(struct buf *buf, const char *start, const char *end)
{
	buf->size = 0;
	buf_add(buf, start, end - start);
}

/* Takes the open sample for one, once that is known. */
static int confirm_sample(struct perf *perf)
{
	struct input *in = perf->in;

	perf->is_doubtful = false;
	if (!perf->nr_heads++) {
		perf->fields = perf->own_fields;
		perf->has_comms = perf->comm.size;
		perf->has_periods = perf->period.size;
	}
	if (perf->own_fields != perf->fields)
		return fail_line(
			&in->lines,
			"this is no sample like the first; give the output of one run of perf script");
	perf->is_wanted = input_wants(in, buf_str(&perf->event));

	perf->value = 1;
	if (!perf->is_wanted || !perf->has_periods)
		return 0;
	if (!perf->period.size)
		return fail_line(
			&in->lines,
			"this sample has no period, as the first does; give one run of perf script");
	return input_value(in, buf_str(&perf->period), &perf->value);
}

static int end_sample(struct perf *perf)
{
	struct input *in = perf->in;
	u64 first_line = perf->first_line;

	perf->first_line = 0;
	if (first_line && perf->is_doubtful)
		input_note_other(in, first_line);
	if (!first_line || perf->is_doubtful || !perf->is_wanted) {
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
	if (end_sample(perf))
		return ERR_FAILED;
	perf->first_line = perf->in->lines.number;
	perf->own_fields = head->fields;
	set_text(&perf->comm, head->comm.start, head->comm.end);
	set_text(&perf->period, head->period.start, head->period.end);
	set_text(&perf->frame, head->frame,
		 head->frame ? strchr(head->frame, '\0') : NULL);
	set_event(perf, head->event);

	perf->is_doubtful = true;
	if (is_certain(head) || head->frame || head->fields & PERF_TIME ||
	    (head->fields && head->fields == perf->fields))
		return confirm_sample(perf);
	return 0;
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

/* -F +srcline puts "file:line" or "object[offset]" under each frame. */
static bool is_source(const char *text)
{
	static const char *const sources[] = { "*:[0-9?]", "*:*[0-9]",
					       "*\\[*[0-9a-f]]", "* (inlined)",
					       NULL };

	return fits_any(text, sources) &&
	       (!strpbrk(text, BLANKS) || strstr(text, "(inlined)"));
}

static int read_frame(struct perf *perf, char *line)
{
	struct perf_head head = {};

	if (!perf->first_line || perf->frame.size) {
		if (perf->fields)
			return fail_line(
				&perf->in->lines,
				"this frame belongs to no sample; give perf script's output from the first line of a sample");
		/* With -F ip,sym a sample has no first line. */
		if (!perf->has_chains && !perf_is_exact_frame(line))
			head.frame = after_blanks(line);
		if (begin_sample(perf, &head))
			return ERR_FAILED;
		if (head.frame)
			return 0;
	}
	if (perf->is_doubtful && confirm_sample(perf))
		return ERR_FAILED;
	perf->has_chains = true;
	if (perf->is_wanted)
		push_perf_symbol(perf->in, after_blanks(line));
	return 0;
}

/* "PERF_RECORD_LOST lost 9", among the lines of --show-lost-events. */
static int read_record(struct perf *perf, const char *line)
{
	const char *at = strstr(line, "PERF_RECORD_LOST");

	at = at ? strpbrk(at, DIGITS) : NULL;
	if (at)
		perf->nr_lost += strtoull(at, NULL, 10);
	return end_sample(perf);
}

/* For a line without a time. Before the first sample, its fields are not known. */
static bool may_be_head(const struct perf *perf, const struct perf_head *head)
{
	if (head->comm.end - head->comm.start > COMM_WIDTH)
		return false;
	return !perf->nr_heads || (head->fields == perf->fields &&
				   !!head->comm.start == perf->has_comms);
}

static int read_line(struct perf *perf, char *line)
{
	bool in_chain = perf->first_line && !perf->frame.size;
	char *text = after_blanks(line);
	struct perf_head head;

	if (perf->has_chains && in_chain && perf_is_exact_frame(line))
		return read_frame(perf, line);
	if (!*line)
		return end_sample(perf);

	perf_head_parse(&head, line);
	if (!head.is_sample)
		return read_record(perf, line);
	if (head.fields & PERF_TIME && *text != '#' &&
	    log_find_stamp(text) != text &&
	    (is_certain(&head) || !perf->nr_heads ||
	     head.fields == perf->fields))
		return begin_sample(perf, &head);

	/* A comm such as "dd" looks like an address. */
	if (!(head.comm.start && (head.frame || head.fields & PERF_PID)) &&
	    perf_is_frame(line, in_chain || *line == '\t' || head.frame))
		return read_frame(perf, line);
	if (perf->first_line && is_source(text))
		return 0;
	read_comment(perf, text);
	if (may_be_head(perf, &head) && !is_chatter(line))
		return begin_sample(perf, &head);
	in_chain &= !perf->is_doubtful && perf->is_wanted && perf->has_chains;
	if (in_chain && begins(line, "\t "))
		input_push_gap(perf->in, GAP_NOTE, perf->in->lines.number);
	else
		input_leave_out(perf->in, line, in_chain);
	return 0;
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
	if (perf->nr_lost) {
		input_remark(in,
			     "perf lost samples: %llu; record with a larger -m",
			     perf->nr_lost);
		in->profile->has_losses = true;
	}
	return input_describe(in, *event ? event : "perf samples",
			      perf->has_periods ? unit : "samples");
}

static int perf_read(struct input *in)
{
	struct perf perf = { .in = in, .has_chains = has_blocks(&in->lines) };
	char *line;
	int err = 0;

	while (!err && (line = lines_next(&in->lines)))
		err = read_line(&perf, line);
	if (!err)
		err = in->lines.err;
	if (!err)
		err = end_sample(&perf);
	if (!err && perf.nr_samples)
		err = describe(&perf);
	buf_free(&perf.comm);
	buf_free(&perf.event);
	buf_free(&perf.period);
	buf_free(&perf.frame);
	return err;
}

const struct text_format perf_format = {
	.claims = perf_claims,
	.hints = perf_hints,
	.read = perf_read,
};
