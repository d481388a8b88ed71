// SPDX-License-Identifier: GPL-2.0
/* Collects frames into stacks, and tells the user what was left out. */
#include <stdarg.h>
#include <stdio.h>

#include "import/input.h"
#include "symbol/symtab.h"

#define MAX_WARNINGS 5
#define REMARK_SIZE 512

static const char *const banners[] = { "",
				       "#",
				       "[#$] *",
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
	if (!depth)
		node = profile_step(in->profile, node, UNKNOWN_NAME,
				    strlen(UNKNOWN_NAME), KIND_UNKNOWN);
	if (profile_count(in->profile, node, value))
		return fail_line(&in->lines, "%s", error_message());
	in->nr_stacks++;
	return 0;
}

int input_commit(struct input *in, u64 value)
{
	size_t depth = input_depth(in), i;
	u32 node = PROFILE_ROOT;

	for (i = depth; i--;)
		node = profile_child(in->profile, node, input_at(in, i)->name,
				     input_at(in, i)->kind);
	in->frames.size = 0;
	return input_count(in, node, depth, value);
}

int input_value(struct input *in, const char *text, u64 *value)
{
	const char *at;

	for (*value = 0, at = text; *at >= '0' && *at <= '9'; at++) {
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *at - '0', value))
			return fail_line(
				&in->lines,
				"%.40s is more than 64 bits hold; use a larger unit",
				text);
	}
	if (at > text && (!*at || (*at == '.' && is_all(at + 1, "0"))))
		return 0;
	return fail_line(
		&in->lines,
		"'%.40s' is no count; write a whole number, in digits alone",
		text);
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
	struct buf others = {};
	size_t i;

	for (i = 1; i < map_count(&in->series) && i <= MAX_WARNINGS; i++) {
		const u64 *count = map_at(&in->series, i);

		buf_add_str(&others, i > 1 ? ", " : "");
		buf_add_dec(&others, *count, 1);
		buf_add_str(&others, " of ");
		buf_add_str(&others, map_key(count));
	}
	if (others.size)
		input_remark(in, "showing only %s, and not %s%s; %s",
			     (const char *)map_key(map_at(&in->series, 0)),
			     buf_str(&others),
			     i < map_count(&in->series) ? " and more" : "",
			     cure);
	buf_free(&others);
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

bool is_chatter(const char *line)
{
	return fits_any(line, banners) || fits_any(line, warnings);
}

bool input_skips(struct input *in, const char *line)
{
	if (fits_any(line, banners))
		return true;
	if (!fits_any(line, warnings))
		return false;
	if (++in->nr_warnings <= MAX_WARNINGS)
		input_remark(in, "line %llu says: %s", in->lines.number, line);
	else if (in->nr_warnings == MAX_WARNINGS + 1)
		input_remark(in, "more warnings follow from line %llu",
			     in->lines.number);
	return true;
}
