// SPDX-License-Identifier: GPL-2.0
/*
 * Reads BCC's text, and stkctl's that is like it. A stack is indented lines:
 * kernel frames, "--" on request, user frames, perhaps the task, and a count.
 */
#include "import/symbol.h"

#define ADDRESS_WIDTH 16

static const struct banner {
	const char *pattern;
	const char *title;
	const char *unit;
} banners[] = {
	{ "Tracing * functions for *", "Callers", "calls" },
	{ "Sampling at *", "On-CPU profile", "samples" },
	{ "Tracing off-CPU time (us) *", "Time asleep", "microseconds" },
};

struct bcc {
	struct input *in;
	enum frame_kind only; /* if the banner says that there is one side */
	enum frame_kind side;
	u64 first_line; /* of the stack that has no count yet */
};

static bool bcc_claims(char *line)
{
	return is_blank(*line) && is_all(after_blanks(line), DIGITS);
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

/* "comm [12]" from stackcount, and "-  comm (12)" from the others. */
static bool read_task(struct input *in, char *text)
{
	bool dashed = skip(&text, "- ");
	char *end = strrchr(text, dashed ? '(' : '['), *after = end;

	if (!end || end == text || end[-1] != ' ')
		return false;
	after++;
	if (!skip_all(&after, DIGITS) || strcmp(after, dashed ? ")" : "]"))
		return false;

	text = after_blanks(text);
	end = trim_end(text, end);
	/* Some releases print Python's notation for bytes. */
	if (begins(text, "b'") && ends(text + 2, end, "'")) {
		text += 2;
		end--;
	}
	input_push(in, text, end, KIND_TASK);
	return true;
}

/* With no delimiter, the kernel's part ends at its entry point. */
static void guess_sides(struct input *in)
{
	size_t end = input_depth(in);

	while (end && !is_kernel_entry(input_name(in, end - 1)))
		end--;
	if (!end)
		return;
	input_set_kind(in, 0, end, KIND_KERNEL);
	input_set_kind(in, end, input_depth(in), KIND_USER);
}

static int read_count(struct bcc *bcc, const char *text)
{
	struct input *in = bcc->in;
	u64 value;

	if (bcc->only)
		input_set_kind(in, 0, input_depth(in), bcc->only);
	else if (!bcc->side)
		guess_sides(in);
	bcc->side = KIND_UNKNOWN;
	return input_value(in, text, &value) ?: input_commit(in, value);
}

static void read_frame(struct bcc *bcc, char *text)
{
	size_t digits = strspn(text, HEX_DIGITS);
	enum frame_kind kind = bcc->side;

	/* -v pads the address, which no name does. */
	if (digits && digits <= ADDRESS_WIDTH &&
	    digits + strspn(text + digits, " ") == ADDRESS_WIDTH + 1) {
		kind = kind ?: kind_of_address(text);
		text += ADDRESS_WIDTH + 1;
	}
	if (begins(text, "[Missed ") || begins(text, "[stack "))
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

static int read_line(struct bcc *bcc, char *line)
{
	struct input *in = bcc->in;
	char *text = after_blanks(line);

	if (text == line) {
		if (input_skips(in, line))
			return check_counted(bcc) ?: read_banner(bcc, line);
		return fail_line(
			&in->lines,
			"this is no frame or count of BCC's, which are indented; remove it");
	}
	if (is_all(text, DIGITS ",.") ||
	    (*text == '-' && is_all(text + 1, DIGITS)))
		return read_count(bcc, text);

	if (!input_depth(in))
		bcc->first_line = in->lines.number;
	if (!strcmp(text, "--")) {
		input_set_kind(in, 0, input_depth(in), KIND_KERNEL);
		input_push(in, text, text + 1, KIND_NOTE); /* as -f has it */
		bcc->side = KIND_USER;
	} else if (!read_task(in, text)) {
		read_frame(bcc, text);
	}
	return 0;
}

static int bcc_read(struct input *in)
{
	struct bcc bcc = { .in = in };
	char *line;

	while ((line = lines_next(&in->lines))) {
		if (read_line(&bcc, line))
			return ERR_FAILED;
	}
	return in->lines.err ?: check_counted(&bcc);
}

const struct text_format bcc_format = { bcc_claims, bcc_read };
