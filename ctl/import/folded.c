// SPDX-License-Identifier: GPL-2.0
/* Reads folded text: "outer;inner value". */
#include "import/decimal.h"
#include "import/log.h"
#include "import/symbol.h"
#include "record/symtab.h"

/* How stkctl writes a ';' that is part of a name. */
#define ESCAPED_SEMICOLON "\\x3b"

struct folded {
	struct input *in;
	u64 nr_pairs; /* lines that end with two numbers */
	u64 first_rounded; /* line; or 0 */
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
static int add_stack(struct input *in, char *name, char *end,
		     const struct decimal *value)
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
	if (!depth)
		node = profile_step(in->profile, node, UNKNOWN_NAME,
				    strlen(UNKNOWN_NAME), KIND_UNKNOWN);
	if (value->billionths)
		profile_count_fraction(in->profile, node, value->billionths);
	return input_count(in, node, depth, value->whole);
}

/* @word is the last of @text. One word alone is a stack that has lost its count. */
static bool is_other_text(const char *text, const char *word, bool has_value)
{
	if (*text == '[' && log_find_stamp(text) == text)
		return true;
	if (strchr(text, ';'))
		return false;
	if (!has_value)
		return word > text || is_prose(text);
	/* A sentence may end with a number, but has more words than a name. */
	return !fnmatch("*[! ] *[! ] *[! ] *[! ] *", text, 0) && is_prose(text);
}

static int read_line(struct folded *folded, char *line)
{
	struct input *in = folded->in;
	char *word = last_word(line, line + in->lines.length);
	char *start = after_blanks(line), *end = trim_end(start, word), *before;
	bool has_value = word > line && is_number(word);
	struct decimal value;

	if ((!has_value || !strchr(line, ';')) && input_skips(in, start))
		return 0;
	if (is_other_text(start, word, has_value)) {
		input_note_other(in, in->lines.number);
		return 0;
	}
	if (!has_value)
		return fail_line(
			&in->lines,
			"there is no count after the stack; write 'outer;inner 12'");
	if (decimal_parse(word, &value))
		return fail_line(&in->lines, "%s", error_message());
	if (value.is_rounded && !folded->first_rounded)
		folded->first_rounded = in->lines.number;

	for (before = end; before > start && strchr(DIGITS, before[-1]);)
		before--;
	folded->nr_pairs += before > start && is_blank(before[-1]);
	return add_stack(in, start, end, &value);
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
	if (folded.first_rounded)
		input_remark(
			in,
			"values were rounded to nine decimals; the first is on line %llu",
			folded.first_rounded);
	/* On one line that can't be told from a name such as "stage 2". */
	if (in->nr_stacks > 1 && folded.nr_pairs == in->nr_stacks)
		input_remark(
			in,
			"each line ends with two numbers, and the first was read as part of a name; for a difference, give two files with --diff");
	return 0;
}

const struct text_format folded_format = {
	.claims = folded_claims,
	.read = folded_read,
};
