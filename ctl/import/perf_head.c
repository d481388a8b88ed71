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
#define MIN_ADDRESS_DIGITS 5 /* for an address to look like one by itself */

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
	char *at = word->start;

	return skip_all(&at, DIGITS) && skip(&at, ".") &&
	       skip_all(&at, DIGITS) && skip(&at, ":") && at == word->end;
}

static bool is_cpu(const struct word *word)
{
	return *word->start == '[' && is_made_of(word, DIGITS "[-]");
}

static bool is_id(const struct word *word)
{
	return is_made_of(word, DIGITS "/-") && strchr(DIGITS, word->end[-1]);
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

/* Once spaces are squeezed, only what follows tells it from an address. */
static bool is_period(const struct words *words, int i)
{
	const struct word *next = i + 1 < words->count ? &words->at[i + 1] :
							 NULL;

	if (!is_made_of(&words->at[i], DIGITS))
		return false;
	if (next && next->end[-1] == ':')
		return true;
	return !is_address(words, i) &&
	       (!next || width(words, i) == PERIOD_WIDTH ||
		is_made_of(next, HEX_DIGITS));
}

bool perf_is_exact_frame(const char *line)
{
	size_t spaces = *line == '\t' ? strspn(line + 1, " ") : ADDRESS_WIDTH;

	return spaces < ADDRESS_WIDTH - 1 &&
	       1 + spaces + strspn(line + 1 + spaces, HEX_DIGITS) ==
		       ADDRESS_WIDTH &&
	       strchr(" ", line[ADDRESS_WIDTH]);
}

bool perf_is_frame(const char *line, bool is_expected)
{
	const char *text = after_blanks(line);
	size_t digits = strspn(text, HEX_DIGITS);
	const char *name = after_blanks(text + digits);

	if (!digits || digits >= ADDRESS_WIDTH ||
	    (*name && name == text + digits))
		return false;
	if (strstr(name, "+0x") || strstr(name, "[unknown]"))
		return true;
	if (strcspn(text, DIGITS) >= digits && digits < ADDRESS_WIDTH / 2)
		return is_expected && indent_of(line) + digits >= ADDRESS_WIDTH;
	if (ends(name, strchr(name, '\0'), ")"))
		return true;
	if (strpbrk(name, BLANKS) && !strpbrk(name, "(<:") &&
	    indent_of(line) + digits < ADDRESS_WIDTH)
		return false;
	return is_expected || (*name && digits >= MIN_ADDRESS_DIGITS);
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

	/* Old releases print "comm pid event:", and a paste may lose the padding. */
	if (count > 1 && count < words->count && at[count].end[-1] == ':')
		is_sure |= at[count - 1].end - at[count - 1].start >= 3;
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
	if (i < words.count && is_period(&words, i))
		head->period = words.at[i++];
	if (i < words.count && words.at[i].end[-1] == ':') {
		head->fields |= PERF_EVENT;
		head->event = words.at[i++];
		head->event.end--;
	}
	line = i ? words.at[i - 1].end : line;
	head->frame = find_address(line);
	if (!head->frame && head->fields && perf_is_frame(line, false))
		head->frame = after_blanks(line);
}
