// SPDX-License-Identifier: GPL-2.0
/* Collects frames into stacks, and tells the user what was left out. */
#include <stdarg.h>
#include <stdio.h>

#include "import/decimal.h"
#include "import/input.h"
#include "import/log.h"
#include "record/symtab.h"

#define MAX_WARNINGS 5
#define REMARK_SIZE 512

static const char *const banners[] = { "",
				       "#",
				       "[#$] *",
				       "```*",
				       "~~~*",
				       "{code*}",
				       "{noformat}",
				       "[0-2][0-9]:[0-5][0-9]:[0-6][0-9]",
				       "Attach* [0-9]* probe*",
				       "Detaching...",
				       "Pass [1-5]: *",
				       "Sampling at * stack*",
				       "Tracing *...",
				       "Tracing * secs.",
				       "*Ctrl-C to *",
				       "stkctl: * 0 lost",
				       NULL };

static const char *const warnings[] = { "WARN: *",
					"WARNING: *",
					"Warning:*",
					"Lost [0-9]* events",
					"Processed [0-9]* lost *",
					"Check IO/CPU overload!",
					"stkctl: *",
					NULL };

void input_push(struct input *in, const char *start, const char *end,
		enum frame_kind kind)
{
	struct input_frame frame = { .kind = kind };

	/* One too many is enough for input_count() to refuse. */
	if (input_depth(in) > MAX_FRAMES)
		return;
	frame.name = profile_name(in->profile, start, end - start);
	buf_add(&in->frames, &frame, sizeof(frame));
}

void input_set_kind(struct input *in, size_t first, size_t end,
		    enum frame_kind kind)
{
	for (; first < end; first++) {
		const char *name = input_name(in, first);

		/* The profile knows notes and phases by their names. */
		if (!input_at(in, first)->kind &&
		    (*name != '[' || !strcmp(name, UNKNOWN_NAME)))
			input_at(in, first)->kind = kind;
	}
}

void input_reverse(struct input *in, size_t first, size_t end)
{
	for (; first + 1 < end; first++, end--) {
		struct input_frame frame = *input_at(in, first);

		*input_at(in, first) = *input_at(in, end - 1);
		*input_at(in, end - 1) = frame;
	}
}

int input_count(struct input *in, u32 node, size_t depth, u64 value)
{
	if (depth > MAX_FRAMES)
		return fail_line(&in->lines,
				 "a stack has more than %d frames; cut it short",
				 MAX_FRAMES);
	if (profile_count(in->profile, node, value))
		return fail_line(&in->lines, "%s", error_message());
	in->nr_stacks++;
	return 0;
}

int input_commit(struct input *in, u64 value)
{
	size_t depth = input_depth(in), i;
	u32 node = PROFILE_ROOT;

	if (!depth)
		node = profile_step(in->profile, node, UNKNOWN_NAME,
				    strlen(UNKNOWN_NAME), KIND_UNKNOWN);
	for (i = depth; i--;)
		node = profile_child(in->profile, node, input_at(in, i)->name,
				     input_at(in, i)->kind);
	in->frames.size = 0;
	return input_count(in, node, depth, value);
}

int input_value(struct input *in, const char *text, u64 *value)
{
	const char *point = strchr(text, '.');
	struct decimal number;

	/* These tools count in whole numbers, so a point separates thousands. */
	if (point && strcmp(point, ".0") && strcmp(point, ".00"))
		return fail_line(
			&in->lines,
			"'%.40s' is no count; write a whole number, in digits alone",
			text);
	if (decimal_parse(text, &number))
		return fail_line(&in->lines, "%s", error_message());
	*value = number.whole;
	return 0;
}

int input_commit_text(struct input *in, const char *text)
{
	u64 value;
	int err = input_value(in, text, &value);

	if (err)
		return err;
	return input_commit(in, value);
}

int input_describe(struct input *in, const char *title, const char *unit)
{
	profile_set_title(in->profile, title);
	if (profile_set_unit(in->profile, unit))
		return fail("%s: %s", in->lines.name, error_message());
	return 0;
}

bool input_wants(struct input *in, const char *series)
{
	u64 *count = map_get(&in->series, series, strlen(series),
			     sizeof(*count));

	++*count;
	return count == map_at(&in->series, 0);
}

void input_report_series(struct input *in, const char *cure)
{
	struct buf __free(buf) others = {};
	size_t i;

	for (i = 1; i < map_count(&in->series) && i <= MAX_WARNINGS; i++) {
		const u64 *count = map_at(&in->series, i);

		buf_printf(&others, "%s%llu of %s", i > 1 ? ", " : "", *count,
			   (const char *)map_key(count));
	}
	if (others.size)
		input_remark(in, "showing only %s, and not %s%s; %s",
			     (const char *)map_key(map_at(&in->series, 0)),
			     buf_str(&others),
			     i < map_count(&in->series) ? " and more" : "",
			     cure);
}

void input_remark(struct input *in, const char *format, ...)
{
	char text[REMARK_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	notice("%s: %s", in->lines.name, text);
	profile_add_line(in->profile, "%s: %s", in->lines.name, text);
}

bool is_banner(const char *line)
{
	return fits_any(after_blanks(line), banners);
}

bool is_chatter(const char *line)
{
	return is_banner(line) || fits_any(after_blanks(line), warnings);
}

bool is_prose(const char *text)
{
	if (*text && strchr(".:!?", text[strlen(text) - 1]))
		return true;
	if (log_find_stamp(text))
		return true;
	return strpbrk(text, BLANKS) && !strpbrk(text, "([<+") &&
	       !strstr(text, "::") && strspn(text, HEX_DIGITS "x") < 6;
}

bool input_skips(struct input *in, const char *line)
{
	line = after_blanks(line);
	if (fits_any(line, banners))
		return true;
	if (!fits_any(line, warnings))
		return false;
	in->profile->has_losses |= !!strcasestr(line, "lost");
	if (++in->nr_warnings <= MAX_WARNINGS)
		input_remark(in, "line %llu says: %s", in->lines.number, line);
	else if (in->nr_warnings == MAX_WARNINGS + 1)
		input_remark(in, "more warnings follow from line %llu",
			     in->lines.number);
	return true;
}

void input_note_other(struct input *in, u64 number)
{
	if (!in->nr_others++ || number < in->first_other)
		in->first_other = number;
}

void input_push_gap(struct input *in, const char *note, u64 number)
{
	size_t depth = input_depth(in);

	if (depth && !strcmp(input_name(in, depth - 1), note))
		return;
	input_push(in, note, note + strlen(note), KIND_NOTE);
	if (!in->nr_gaps++)
		in->first_gap = number;
}

void input_leave_out(struct input *in, const char *line, bool in_stack)
{
	u64 caller;
	const char *text = after_blanks(log_message((char *)line, &caller));

	if (input_skips(in, line))
		return;
	/* A frame brings its offset, its object or its indentation. */
	if (in_stack &&
	    (strstr(text, "+0x") || strstr(text, " ([") ||
	     strstr(text, " (/") || strstr(text, "  ") || strchr(text, '\t')))
		input_push_gap(in, GAP_NOTE, in->lines.number);
	else
		input_note_other(in, in->lines.number);
}

void input_report_lines(struct input *in)
{
	if (in->nr_others)
		input_remark(
			in,
			"left out %llu of %llu lines, which are no part of a stack; the first is line %llu",
			in->nr_others, in->lines.number, in->first_other);
	if (in->nr_gaps)
		input_remark(
			in,
			"places where a stack has lost lines, each marked in it: %llu; the first is at line %llu; save the text to a file where it is made",
			in->nr_gaps, in->first_gap);
	in->profile->has_losses |= !!in->nr_gaps;
}
