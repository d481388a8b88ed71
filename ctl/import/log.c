// SPDX-License-Identifier: GPL-2.0
/* Takes off what loggers put before a message, in the order that they nest. */
#include <stdlib.h>

#include "import/log.h"
#include "import/scan.h"

/* A date, a host's name and perhaps a facility fit in this. */
#define MAX_SYSLOG_PREFIX 160
#define STAMP_DECIMALS 6

/* "<6>" from dmesg -r, and "kern  :info  : " from -x. */
static char *after_level(char *line)
{
	char *at = line;

	if (skip(&at, "<") && skip_all(&at, DIGITS) && skip(&at, ">"))
		return at;
	at = line;
	if (skip(&at, "kern") && skip_all(&at, BLANKS) && skip(&at, ":") &&
	    strchr(at, ':'))
		return after_blanks(strchr(at, ':') + 1);
	return line;
}

/* "... host kernel: ", whatever the form of the date. */
static char *after_syslog(char *line)
{
	char *tag = memmem(line, strnlen(line, MAX_SYSLOG_PREFIX),
			   "kernel:", strlen("kernel:"));

	if (!tag || (tag > line && !is_blank(tag[-1])))
		return line;
	tag += strlen("kernel:");
	return !*tag || is_blank(*tag) ? tag + !!*tag : line;
}

/* "6,512,1234567,-;" from /dev/kmsg, and the time from --time-format iso. */
static char *after_record(char *line)
{
	char *at = line;

	if (!fnmatch("[12][0-9][0-9][0-9]-[01]?-[0-3]?T??:??:*", line, 0)) {
		at += strcspn(at, BLANKS);
		return at + !!*at;
	}
	if (skip_all(&at, DIGITS ",") < strlen("6,1,1,") || at[-1] != ',')
		return line;
	at += strcspn(at, "; ");
	return skip(&at, ";") ? at : line;
}

/* "12.345678", "+0.000012", "Dec25 16:58" or "Fri Dec 25 16:58:51 2026". */
static bool is_time(const char *text, const char *end)
{
	const char *space = memchr(text, ' ', end - text), *colon;

	if (strspn(text, DIGITS "+<"))
		return strcspn(text, ".:") < (size_t)(end - text);
	/* Not a note such as "[stack cut: swapped out]". */
	colon = space ? memchr(space, ':', end - space) : NULL;
	return colon && strchr(DIGITS, colon[-1]);
}

/* Times and the caller, "[  T113]" or "[    C0]", but no "[<address>]". */
static char *after_brackets(char *line, u64 *caller)
{
	char *end;

	while (*after_blanks(line) == '[' && (end = strchr(line, ']'))) {
		char *text = after_blanks(after_blanks(line) + 1);

		if ((*text == 'T' || *text == 'C') &&
		    text + 1 + strspn(text + 1, DIGITS) == end)
			*caller = 2 * strtoull(text + 1, NULL, 10) + 1 +
				  (*text == 'C');
		else if (!is_time(text, end) || end[1] == ';')
			break;
		line = end + 1;
		skip(&line, " ");
	}
	return line;
}

char *log_find_stamp(const char *text)
{
	for (; (text = strchr(text, '[')); text++) {
		char *at = after_blanks(text + 1);

		if (skip_all(&at, DIGITS) && skip(&at, ".") &&
		    skip_all(&at, DIGITS) == STAMP_DECIMALS && *at == ']')
			break;
	}
	return (char *)text;
}

char *log_message(char *line, u64 *caller)
{
	*caller = 0;
	line = after_level(after_syslog(after_level(after_blanks(line))));
	return after_brackets(after_record(line), caller);
}
