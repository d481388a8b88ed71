// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the fields that -F chose, by their looks.
 *
 * A comm may hold spaces, digits and colons. So the search starts from the time
 * if there is one, and otherwise tells numbers by the width that perf pads to.
 */
#include "import/perf_head.h"
#include "import/scan.h"

#define MAX_WORDS 16

/* Each with the space before it. */
#define PID_WIDTH 6
#define PERIOD_WIDTH 11
#define ADDRESS_WIDTH 17

struct words {
	char *line;
	struct word at[MAX_WORDS];
	int count;
};

static bool is_made_of(const struct word *word, const char *set)
{
	return word->start + strspn(word->start, set) >= word->end;
}

static bool has(const struct word *word, char c)
{
	return memchr(word->start, c, word->end - word->start);
}

static bool is_time(const struct word *word)
{
	return word->end[-1] == ':' && has(word, '.') &&
	       is_made_of(word, DIGITS ".:");
}

static bool is_cpu(const struct word *word)
{
	return *word->start == '[' && is_made_of(word, DIGITS "[-]");
}

static bool is_id(const struct word *word)
{
	return is_made_of(word, DIGITS "/-");
}

static int width(const struct words *words, int i)
{
	return words->at[i].end - (i ? words->at[i - 1].end : words->line);
}

static bool is_address(const struct words *words, int i)
{
	return width(words, i) >= ADDRESS_WIDTH &&
	       is_made_of(&words->at[i], HEX_DIGITS);
}

/* A tracepoint's text may hold addresses too; the frame's is last, and has an object. */
static char *find_address(char *at)
{
	char *found = NULL, *first = after_blanks(at);

	while (*at) {
		char *before = at, *start = after_blanks(at);

		at = start + strcspn(start, BLANKS);
		if (at - before >= ADDRESS_WIDTH &&
		    start + strspn(start, HEX_DIGITS) == at)
			found = start;
	}
	if (found && found != first && !strstr(found, " (/") &&
	    !strstr(found, " (["))
		return NULL;
	return found;
}

static void split(struct words *words, char *line)
{
	words->line = line;
	for (words->count = 0; words->count < MAX_WORDS; words->count++) {
		struct word *word = &words->at[words->count];

		word->start = after_blanks(line);
		word->end = word->start + strcspn(word->start, BLANKS);
		if (!*word->start)
			break;
		line = word->end;
	}
}

/* Returns the number of words before the time, or before what would follow it. */
static int find_time(const struct words *words, struct perf_head *head)
{
	const struct word *at = words->at;
	int i;

	for (i = 0; i < words->count; i++) {
		if (is_time(&at[i])) {
			head->fields |= PERF_TIME;
			return i;
		}
	}
	for (i = 0; i < words->count; i++) {
		bool is_last = i + 1 == words->count ||
			       is_address(words, i + 1);

		if (is_address(words, i) ||
		    (i && width(words, i) >= PERIOD_WIDTH &&
		     is_made_of(&at[i], DIGITS)))
			break;
		/* An event, but not the start of the comm "tmux: server". */
		if (at[i].end[-1] == ':' &&
		    (is_last ||
		     (i && (is_id(&at[i - 1]) || is_cpu(&at[i - 1]))) ||
		     memchr(at[i].start, ':', at[i].end - at[i].start - 1)))
			break;
	}
	return i;
}

static void parse_task(const struct words *words, int count,
		       struct perf_head *head)
{
	const struct word *at = words->at;
	bool is_sure = head->fields & PERF_TIME;

	if (count && is_cpu(&at[count - 1]))
		count--;
	if (count && is_id(&at[count - 1]) &&
	    (is_sure || has(&at[count - 1], '/') ||
	     width(words, count - 1) >= PID_WIDTH - (count == 1))) {
		head->fields |= PERF_PID;
		count--;
	}
	if (count)
		head->comm = (struct word){ at->start, at[count - 1].end };
}

void perf_head_parse(struct perf_head *head, char *line)
{
	struct words words;
	int i;

	*head = (struct perf_head){ .is_sample = true };
	split(&words, line);
	i = find_time(&words, head);
	parse_task(&words, i, head);

	i += !!(head->fields & PERF_TIME);
	if (i < words.count && begins(words.at[i].start, "PERF_RECORD_")) {
		head->is_sample = false;
		return;
	}
	if (i < words.count && is_made_of(&words.at[i], DIGITS) &&
	    !is_address(&words, i))
		head->period = words.at[i++];
	if (i < words.count && words.at[i].end[-1] == ':') {
		head->fields |= PERF_EVENT;
		head->event = words.at[i++];
		head->event.end--;
	}
	head->frame = find_address(i ? words.at[i - 1].end : line);
}
