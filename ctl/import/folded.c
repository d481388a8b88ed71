// SPDX-License-Identifier: GPL-2.0
/* Reads folded text: "outer;inner value". */
#include "import/symbol.h"

/* How stkctl writes a ';' that is part of a name. */
#define ESCAPED_SEMICOLON "\\x3b"

struct folded {
	struct input *in;
	u64 nr_pairs; /* lines that end with two numbers */
};

static char *last_word(const char *start, const char *end)
{
	while (end > start && !is_blank(end[-1]))
		end--;
	return (char *)end;
}

/* Loose, so that "1,000" and "-3" get an error that is about them. */
static bool is_number(const char *word)
{
	return is_all(word, DIGITS ".,+-eE") && strpbrk(word, DIGITS);
}

static bool folded_claims(char *line)
{
	char *value = last_word(line, line + strlen(line));

	return value > after_blanks(line) && is_number(value);
}

static char *unescape(char *name, const char *end)
{
	char *to = name;

	while (name < end) {
		if (skip(&name, ESCAPED_SEMICOLON))
			*to++ = ';';
		else
			*to++ = *name++;
	}
	return to;
}

/* BCC's -d puts "-" between the task with its user frames and the kernel's. */
static void mark_user_side(struct profile *profile, u32 index)
{
	while (index != PROFILE_ROOT) {
		struct profile_node *node = profile_at(profile, index);

		index = node->parent;
		if (node->kind == KIND_UNKNOWN)
			node->kind = index == PROFILE_ROOT ? KIND_TASK :
							     KIND_USER;
	}
}

/* The benchmark's path: it walks the profile itself, and copies nothing. */
static int add_stack(struct input *in, char *name, char *end, u64 value)
{
	bool has_escapes = memchr(name, '\\', end - name);
	enum frame_kind side = KIND_UNKNOWN;
	u32 node = PROFILE_ROOT;
	size_t depth = 0;
	char *next;

	for (*end = ';'; name < end && depth <= MAX_FRAMES; name = next + 1) {
		enum frame_kind kind;
		char *stop;

		next = rawmemchr(name, ';');
		stop = has_escapes ? unescape(name, next) : next;
		kind = kind_of_suffix(name, stop);
		if (*name == '-' && stop == name + 1 && !side) {
			mark_user_side(in->profile, node);
			side = KIND_KERNEL;
		} else if (*name == '-' && stop == name + 2) {
			side = KIND_NOTE; /* a waker follows, in either order */
		} else if (!kind && side == KIND_KERNEL && *name != '[') {
			kind = side;
		}
		node = profile_step(in->profile, node, name, stop - name, kind);
		depth++;
	}
	return input_count(in, node, depth, value);
}

static int read_line(struct folded *folded, char *line)
{
	struct input *in = folded->in;
	char *word = last_word(line, line + in->lines.length);
	char *start = after_blanks(line), *end = trim_end(start, word), *before;
	bool has_value = word > line && is_number(word);
	u64 value;

	if ((!has_value || !strchr(line, ';')) && input_skips(in, start))
		return 0;
	if (!has_value)
		return fail_line(
			&in->lines,
			"there is no count after the stack; write 'outer;inner 12'");
	if (input_value(in, word, &value))
		return ERR_FAILED;

	for (before = end; before > start && strchr(DIGITS, before[-1]);)
		before--;
	folded->nr_pairs += before > start && is_blank(before[-1]);
	return add_stack(in, start, end, value);
}

static int folded_read(struct input *in)
{
	struct folded folded = { .in = in };
	char *line;

	in->lines.keep_nbsp = true;
	while ((line = lines_next(&in->lines))) {
		if (read_line(&folded, line))
			return ERR_FAILED;
	}
	/* On one line that can't be told from a name such as "stage 2". */
	if (in->nr_stacks > 1 && folded.nr_pairs == in->nr_stacks)
		input_remark(
			in,
			"each line ends with two numbers, and the first was read as part of a name; for a difference, give two files with --diff");
	return 0;
}

const struct text_format folded_format = { folded_claims, folded_read };
