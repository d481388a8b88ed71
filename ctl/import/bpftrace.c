// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the maps that bpftrace prints: "@name[key, key]: value". A key that is a
 * stack has an indented line for each frame. Other keys become outer frames.
 */
#include <ctype.h>

#include "import/log.h"
#include "import/symbol.h"

struct bpftrace {
	struct input *in;
	u64 first_line; /* of the entry that is open; or 0 */
	size_t indent; /* of that line */
	bool is_indented; /* frames are, by more than that */
	struct buf map; /* its name */
	struct buf keys; /* those that are no stacks, each with a NUL */
	size_t split; /* where its second stack starts; or 0 */
	bool has_empty_key; /* which is how an empty stack looks */
	bool after_comma;
	u64 nr_others; /* entries without a stack */
};

/* Returns what follows "@name". */
static char *after_name(char *line)
{
	if (!skip(&line, "@"))
		return NULL;
	while (isalnum((u8)*line) || *line == '_')
		line++;
	return line;
}

static bool bpftrace_claims(char *line)
{
	char *rest = after_name(after_blanks(line));

	return rest && *rest == '[';
}

/* perf's layout, from kstack(perf): an address, and then the name. */
static void read_frame(struct bpftrace *trace, char *line)
{
	char *text = after_blanks(line);
	size_t digits = strspn(text, HEX_DIGITS);

	if (trace->after_comma)
		trace->split = trace->split ?: input_depth(trace->in);
	trace->after_comma = false;
	if (digits && is_blank(text[digits]))
		push_perf_symbol(trace->in, text);
	else
		push_symbol(trace->in, text, KIND_UNKNOWN);
}

/* The text does not say which key was kstack, so go by what the frames show. */
static enum frame_kind guess_side(const struct input *in, size_t first,
				  size_t end)
{
	static const char *const user_entries[] = {
		"_start",  "__libc_start_*", "start_thread",	"*clone",
		"*clone3", "main",	     "runtime.goexit*", NULL
	};

	for (; end > first; end--) {
		enum frame_kind kind = input_at(in, end - 1)->kind;

		if (is_kernel_entry(input_name(in, end - 1)))
			return KIND_KERNEL;
		if (kind)
			return kind == KIND_KERNEL ? kind : KIND_USER;
		if (fits_any(input_name(in, end - 1), user_entries))
			return KIND_USER;
	}
	return KIND_UNKNOWN;
}

/* The kernel's stack is the inner one, whichever key came first. */
static void order_stacks(struct input *in, size_t split)
{
	size_t end = input_depth(in);
	enum frame_kind first = guess_side(in, 0, split);
	enum frame_kind second = guess_side(in, split, end);

	if (!first && second)
		first = second == KIND_USER ? KIND_KERNEL : KIND_USER;
	if (first && !second)
		second = first == KIND_USER ? KIND_KERNEL : KIND_USER;
	input_set_kind(in, 0, split, first);
	input_set_kind(in, split, end, second);
	if (first == KIND_USER && second == KIND_KERNEL) {
		input_reverse(in, 0, split);
		input_reverse(in, split, end);
		input_reverse(in, 0, end);
	}
}

static void push_keys(struct bpftrace *trace)
{
	const char *key = trace->keys.data;
	size_t first = input_depth(trace->in), at;

	for (at = 0; at < trace->keys.size; at += strlen(key + at) + 1)
		input_push(trace->in, key + at, strchr(key + at, '\0'),
			   KIND_TASK);
	input_reverse(trace->in, first, input_depth(trace->in));
}

static int end_entry(struct bpftrace *trace, const char *text)
{
	struct input *in = trace->in;
	bool has_stack = input_depth(in) || trace->has_empty_key;

	trace->first_line = 0;
	trace->nr_others += !has_stack;
	if (!has_stack || !input_wants(in, buf_str(&trace->map))) {
		in->frames.size = 0;
		return 0;
	}
	if (!*text || begins(text, "count ") || *text == '{')
		return fail_line(
			&in->lines,
			"%s has no single value for a stack; use count() or sum()",
			buf_str(&trace->map));
	order_stacks(in, trace->split);
	push_keys(trace);
	return input_commit_text(in, text);
}

/* The last "]:", since a key may hold one too. */
static char *find_closing(char *text)
{
	char *found = NULL;

	for (; (text = strstr(text, "]:")); text++)
		found = text;
	return found;
}

/* @text follows the opening bracket, or starts the line after a stack. */
static int read_keys(struct bpftrace *trace, char *text, bool after_stack)
{
	char *closing = find_closing(text), *key, *rest = text;

	if (closing)
		*closing = '\0';
	trace->after_comma = true;
	while ((key = strsep(&rest, ","))) {
		bool is_stack = (key == text && after_stack) ||
				(!rest && !closing);

		key = after_blanks(key);
		if (*key)
			buf_add(&trace->keys, key, strlen(key) + 1);
		else if (!is_stack)
			trace->has_empty_key = true;
	}
	return closing ? end_entry(trace, after_blanks(closing + 2)) : 0;
}

static int check_closed(const struct bpftrace *trace)
{
	if (!trace->first_line)
		return 0;
	return fail_line(
		&trace->in->lines,
		"the entry from line %llu has no ']: value'; give all of bpftrace's output",
		trace->first_line);
}

static bool is_frame(struct bpftrace *trace, const char *line)
{
	const char *text = after_blanks(line);

	if (!*text || log_find_stamp(text))
		return false;
	if (indent_of(line) > trace->indent) {
		trace->is_indented = true;
		return true;
	}
	return !trace->is_indented && !is_prose(text) && !is_chatter(text);
}

static int read_line(struct bpftrace *trace, char *line)
{
	char *text = after_blanks(line), *rest = after_name(text);
	struct input *in = trace->in;

	if (rest && (*rest == '[' || *rest == ':') && check_closed(trace))
		return ERR_FAILED;
	if (rest && *rest == '[') {
		trace->first_line = in->lines.number;
		trace->indent = indent_of(line);
		trace->map.size = 0;
		buf_add(&trace->map, text, rest - text);
		trace->keys.size = 0;
		trace->split = 0;
		trace->has_empty_key = false;
		return read_keys(trace, rest + 1, false);
	}
	if (trace->first_line && (*text == ',' || *text == ']'))
		return read_keys(trace, text, true);
	if (begins(text, "]:") || (*text == ',' && find_closing(text)))
		return fail_line(
			&in->lines,
			"this ends an entry whose '@name[' is missing; give all of bpftrace's output");

	if (rest && *rest == ':')
		trace->nr_others++;
	else if (trace->first_line && is_frame(trace, line))
		read_frame(trace, line);
	/* A histogram's rows belong to an entry that has been accounted for. */
	else if (fnmatch("[[(]*[ \t]|*|", text, 0))
		input_leave_out(in, text, trace->first_line);
	return 0;
}

static int bpftrace_read(struct input *in)
{
	struct bpftrace trace = { .in = in };
	char *line;
	int err = 0;

	while (!err && (line = lines_next(&in->lines)))
		err = read_line(&trace, line);
	if (!err)
		err = in->lines.err;
	if (!err)
		err = check_closed(&trace);
	if (!err) {
		input_report_series(in, "print one map to see another");
		if (trace.nr_others)
			input_remark(
				in,
				"entries left out, since their key has no stack: %llu",
				trace.nr_others);
	}
	buf_free(&trace.map);
	buf_free(&trace.keys);
	return err;
}

const struct text_format bpftrace_format = {
	.claims = bpftrace_claims,
	.read = bpftrace_read,
};
