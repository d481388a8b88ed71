// SPDX-License-Identifier: GPL-2.0
/*
 * Reads BCC's text, and stkctl's that is like it. A stack is indented lines:
 * kernel frames, "--" on request, user frames, perhaps the task, and a count.
 * Before the count, "stkctl profile" may add a phase, and the waker's stack.
 */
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
	enum frame_kind only; /* if the banner says that there is one side */
	enum frame_kind side;
	size_t waker; /* the index of its first frame; or 0 */
	u64 first_line; /* of the stack that has no count yet */
};

static bool bcc_claims(char *line)
{
	/* After one space, it is a folded line with an empty stack. */
	return (*line == '\t' || begins(line, "  ")) &&
	       is_all(after_blanks(line), DIGITS);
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
	bool dashed = skip(&text, "- ");
	char *end = strrchr(text, dashed ? '(' : '['), *ids, *after, *thread;

	if (!end || end == text || end[-1] != ' ')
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
	size_t depth = input_depth(in), length = strlen(text);
	enum phase phase;

	if (!depth || input_at(in, depth - 1)->kind != KIND_TASK)
		return false;
	for (phase = PHASE_RUNNING; phase <= PHASE_ASLEEP; phase++) {
		if (strcmp(text, phase_name(phase)))
			continue;
		text[-1] = '[';
		text[length] = ']';
		input_push(in, text - 1, text + length + 1,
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
	u64 value;

	end_task(bcc);
	/* The waker goes on top, upside down. */
	if (bcc->waker) {
		input_reverse(in, 0, depth);
		input_reverse(in, depth - bcc->waker + 1, depth);
		bcc->waker = 0;
	}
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
		if (!bcc->side)
			input_set_kind(in, bcc->waker, input_depth(in),
				       KIND_KERNEL);
		input_push(in, text, text + 1, KIND_NOTE); /* as -f has it */
		bcc->side = KIND_USER;
	} else if (!strcmp(text, "woken by")) {
		begin_waker(bcc);
	} else if (!read_task(in, text) && !read_phase(in, text)) {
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
