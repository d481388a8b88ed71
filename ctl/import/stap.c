// SPDX-License-Identifier: GPL-2.0
/*
 * Reads SystemTap's backtraces, each followed by its count on a line of its own.
 * In a text that has no counts, a blank line ends each, and it counts once.
 */
#include "import/symbol.h"

struct stap {
	struct input *in;
	bool has_counts;
	u64 first_line; /* of the stack that has no count yet */
};

/* " 0x1f : name+0x1/0x9 [object]"; without a name, " 0x1f [object]". */
static bool is_full_frame(char *text, char **symbol)
{
	/* A return probe's backtrace starts with "Returning from:" and "to  :". */
	if (begins(text, "Returning") && strchr(text, ':'))
		text = after_blanks(strchr(text, ':') + 1);
	*symbol = text;
	if (!skip(&text, "0x") || !skip_all(&text, HEX_DIGITS) ||
	    (*text && !skip_all(&text, BLANKS)))
		return false;
	if (skip(&text, ":") && skip_all(&text, BLANKS))
		*symbol = text;
	return *symbol == text || !*text || *text == '[' ||
	       !strcmp(text, "(inexact)");
}

/* "name+0x1 [object]", from sprint_backtrace() and print_ubacktrace_brief(). */
static bool is_brief_frame(char *line)
{
	char *text = after_blanks(line), *at = strstr(text, "+0x");

	if (!at || at == text || strstr(text, " : "))
		return false;
	/* Only a name in C++ has spaces. */
	if (text + strcspn(text, BLANKS) < at && !strpbrk(text, "(<"))
		return false;
	at += strlen("+0x");
	return skip_all(&at, HEX_DIGITS) && (!*at || *after_blanks(at) == '[');
}

static bool stap_claims(char *line)
{
	char *text = after_blanks(line), *symbol;

	/* A bare address could be anybody's. */
	return is_full_frame(text, &symbol) && symbol != text;
}

/* With counts, brief frames are just like BCC's, and are read as those. */
static bool stap_hints(char *line)
{
	return is_brief_frame(line) && !perf_format.hints(line);
}

static int end_uncounted(struct stap *stap)
{
	if (!input_depth(stap->in))
		return 0;
	if (!stap->has_counts)
		return input_commit(stap->in, 1);
	return fail_line(
		&stap->in->lines,
		"the backtrace from line %llu has no count, as the others do; give all of the script's output",
		stap->first_line);
}

static int read_count(struct stap *stap, const char *text)
{
	struct input *in = stap->in;

	if (in->nr_stacks && !stap->has_counts)
		return fail_line(
			&in->lines,
			"the backtraces before had no counts; print one after each, with no blank line between");
	stap->has_counts = true;
	return input_commit_text(in, text);
}

static int read_line(struct stap *stap, char *line)
{
	char *text = after_blanks(line), *symbol;
	struct input *in = stap->in;

	if (!*text)
		return stap->has_counts ? 0 : end_uncounted(stap);
	if (is_all(text, DIGITS ",.-") && strpbrk(text, DIGITS))
		return read_count(stap, text);

	if (!input_depth(in))
		stap->first_line = in->lines.number;
	if (is_full_frame(text, &symbol))
		push_symbol(in, symbol, kind_of_address(strstr(text, "0x")));
	else if (is_brief_frame(line))
		push_symbol(in, text, KIND_UNKNOWN);
	else if (!fnmatch("<no * backtrace at *>", text, 0))
		input_push(in, text, text + strlen(text), KIND_NOTE);
	else
		input_leave_out(in, text, input_depth(in));
	return 0;
}

static int stap_read(struct input *in)
{
	struct stap stap = { .in = in };
	char *line;

	while ((line = lines_next(&in->lines))) {
		if (read_line(&stap, line))
			return ERR_FAILED;
	}
	if (in->lines.err)
		return in->lines.err;
	return end_uncounted(&stap);
}

const struct text_format stap_format = {
	.claims = stap_claims,
	.hints = stap_hints,
	.read = stap_read,
};
