// SPDX-License-Identifier: GPL-2.0
/*
 * Reads BCC's text, and stkctl's that is like it. A stack is indented lines:
 * kernel frames, "--" on request, user frames, perhaps the task, and a count.
 * Before the count, "stkctl profile" may add a phase, and the waker's stack.
 */
#include <stdio.h>

#include "import/log.h"
#include "import/symbol.h"
#include "record/meaning.h"

#define ADDRESS_WIDTH 16

static const struct banner {
	const char *pattern;
	const char *title;
	const char *unit;
} banners[] = {
	{ "Tracing * functions for *", "Callers", "calls" },
	{ "Sampling at *", "On-CPU profile", "samples" },
	{ "Tracing off-CPU time (us) *", "Time asleep", "microseconds" },
	{ "Tracing *, in samples...*", "On-CPU profile", "samples" },
	{ "Tracing *, in microseconds...*", "Time", "microseconds" },
	{ "Tracing *, in bytes...*", "Memory", "bytes" },
};

struct bcc {
	struct input *in;
	size_t indent; /* of the frames; 0 if it tells nothing */
	enum frame_kind only; /* if the banner says that there is one side */
	enum frame_kind side;
	size_t waker; /* the index of its first frame; or 0 */
	u64 first_line; /* of the stack that has no count yet */
};

static bool bcc_claims(char *line)
{
	return is_all(after_blanks(line), DIGITS);
}

/* Frames are indented less than their count, and more than other text. */
static size_t find_indent(const struct lines *lines)
{
	size_t above = SIZE_MAX, lower = SIZE_MAX;
	struct lines __free(lines) preview;
	char *line;

	lines_preview(lines, &preview);
	while ((line = lines_next(&preview))) {
		if (!*line) {
			above = SIZE_MAX;
			lower = SIZE_MAX;
		} else if (!is_prose(after_blanks(line))) {
			if (indent_of(line) > above)
				lower = above;
			above = indent_of(line);
			if (lower != SIZE_MAX && bcc_claims(line))
				break;
		}
	}
	return line ? lower : 0;
}

static int read_banner(struct bcc *bcc, const char *line)
{
	const struct banner *banner;

	for (banner = banners; banner < banners + ARRAY_SIZE(banners);
	     banner++) {
		if (fnmatch(banner->pattern, line, 0))
			continue;
		bcc->only = strstr(line, " by kernel stack") ? KIND_KERNEL :
			    strstr(line, " by user stack")   ? KIND_USER :
							       KIND_UNKNOWN;
		profile_add_line(bcc->in->profile, "%s", line);
		return input_describe(bcc->in, banner->title, banner->unit);
	}
	return 0;
}

/* "comm [12]" or "comm [12/13]" as in stackcount, or "-  comm (12)". */
static bool read_task(struct input *in, char *text)
{
	bool dashed = text[0] == '-' && is_blank(text[1]) && skip(&text, "-");
	char *end = strrchr(text, dashed ? '(' : '['), *ids, *after, *thread;

	if (!end || end == text || !is_blank(end[-1]))
		return false;
	ids = end + 1;
	after = ids + strspn(ids, DIGITS "/");
	if (after == ids || strcmp(after, dashed ? ")" : "]"))
		return false;

	text = after_blanks(text);
	end = trim_end(text, end);
	/* Some releases print Python's notation for bytes. */
	if (begins(text, "b'") && ends(text + 2, end, "'")) {
		text += 2;
		end--;
	}
	thread = strchr(ids, '/');
	if (thread)
		end = (char *)memmove(end, thread, after - thread) +
		      (after - thread);
	input_push(in, text, end, KIND_TASK);
	return true;
}

/* It is printed after the task, and belongs inside it. */
static bool read_phase(struct input *in, char *text)
{
	size_t depth = input_depth(in);
	enum phase phase;

	if (!depth || input_at(in, depth - 1)->kind != KIND_TASK)
		return false;
	for (phase = PHASE_RUNNING; phase <= PHASE_ASLEEP; phase++) {
		char name[32];

		if (strcmp(text, phase_name(phase)))
			continue;
		input_push(in, name,
			   name + snprintf(name, sizeof(name), "[%s]",
					   phase_name(phase)),
			   kind_of_phase(phase));
		input_reverse(in, depth - 1, input_depth(in));
		return true;
	}
	return false;
}

/* With no delimiter, the kernel's part ends at its entry point. */
static void guess_sides(struct input *in, size_t first)
{
	size_t end = input_depth(in);

	while (end > first && !is_kernel_entry(input_name(in, end - 1)))
		end--;
	if (end == first)
		return;
	input_set_kind(in, first, end, KIND_KERNEL);
	input_set_kind(in, end, input_depth(in), KIND_USER);
}

static void end_task(struct bcc *bcc)
{
	if (bcc->only)
		input_set_kind(bcc->in, bcc->waker, input_depth(bcc->in),
			       bcc->only);
	else if (!bcc->side)
		guess_sides(bcc->in, bcc->waker);
	bcc->side = KIND_UNKNOWN;
}

static void begin_waker(struct bcc *bcc)
{
	static const char mark[] = "--";

	end_task(bcc);
	input_push(bcc->in, mark, mark + strlen(mark), KIND_NOTE);
	bcc->waker = input_depth(bcc->in);
}

static int read_count(struct bcc *bcc, const char *text)
{
	struct input *in = bcc->in;
	size_t depth = input_depth(in);

	end_task(bcc);
	/* The waker goes on top, upside down. */
	if (bcc->waker) {
		input_reverse(in, 0, depth);
		input_reverse(in, depth - bcc->waker + 1, depth);
		bcc->waker = 0;
	}
	return input_commit_text(in, text);
}

static void read_frame(struct bcc *bcc, char *text)
{
	size_t digits = strspn(text, HEX_DIGITS);
	enum frame_kind kind = bcc->side;

	/* -v puts the address first. A name's first word is no such number. */
	if (digits <= ADDRESS_WIDTH && is_blank(text[digits]) &&
	    (strcspn(text, DIGITS) < digits || digits >= ADDRESS_WIDTH / 2 ||
	     is_blank(text[digits + 1]))) {
		kind = kind ?: kind_of_address(text);
		text = after_blanks(text + digits);
	}
	if (begins(text, "[Missed ") || begins(text, "[stack ") ||
	    begins(text, "<no "))
		kind = KIND_NOTE;
	push_symbol(bcc->in, text, kind);
}

static int check_counted(const struct bcc *bcc)
{
	if (!input_depth(bcc->in))
		return 0;
	return fail_line(
		&bcc->in->lines,
		"the stack from line %llu has no count; give all of the tool's output",
		bcc->first_line);
}

static int read_other(struct bcc *bcc, const char *text)
{
	struct input *in = bcc->in;

	/* Each stack ends with an empty line, and each run begins with a banner. */
	if (is_banner(text)) {
		/* The first line was a title after all. */
		if (bcc->indent && bcc->first_line == 1 &&
		    input_depth(in) == 1) {
			in->frames.size = 0;
			input_note_other(in, 1);
		}
		if (check_counted(bcc))
			return ERR_FAILED;
		return read_banner(bcc, text);
	}
	input_leave_out(in, text, input_depth(in));
	return 0;
}

static int read_line(struct bcc *bcc, char *line)
{
	struct input *in = bcc->in;
	char *text = after_blanks(line);
	/* A paste often starts after the first line's indentation. */
	bool is_bare = !bcc->indent ||
		       (in->lines.number == 1 && !bcc_claims(line) &&
			indent_of(line) < bcc->indent);

	if (is_chatter(text) || (!is_bare && indent_of(line) < bcc->indent))
		return read_other(bcc, text);
	if ((is_all(text, DIGITS ",.") && strpbrk(text, DIGITS)) ||
	    (*text == '-' && is_all(text + 1, DIGITS)))
		return read_count(bcc, text);

	if (!input_depth(in))
		bcc->first_line = in->lines.number;
	if (!strcmp(text, "--")) {
		if (!bcc->side)
			input_set_kind(in, bcc->waker, input_depth(in),
				       KIND_KERNEL);
		input_push(in, text, text + 1, KIND_NOTE); /* as -f has it */
		bcc->side = KIND_USER;
	} else if (!strcmp(text, "woken by")) {
		begin_waker(bcc);
	} else if (!read_task(in, text) && !read_phase(in, text)) {
		if (log_find_stamp(text) || (is_bare && is_prose(text)))
			return read_other(bcc, text);
		read_frame(bcc, text);
	}
	return 0;
}

static int bcc_read(struct input *in)
{
	struct bcc bcc = { .in = in, .indent = find_indent(&in->lines) };
	char *line;

	while ((line = lines_next(&in->lines))) {
		if (read_line(&bcc, line))
			return ERR_FAILED;
	}
	if (in->lines.err)
		return in->lines.err;
	return check_counted(&bcc);
}

const struct text_format bcc_format = {
	.claims = bcc_claims,
	.read = bcc_read,
};
