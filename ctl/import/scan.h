/* SPDX-License-Identifier: GPL-2.0 */
/* Small steps over a line of text. */
#ifndef STKCTL_IMPORT_SCAN_H
#define STKCTL_IMPORT_SCAN_H

#include <fnmatch.h>
#include <string.h>

#include "util/util.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"
#define BLANKS " \t"

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static inline char *after_blanks(const char *text)
{
	return (char *)text + strspn(text, BLANKS);
}

/* In columns, with a tab stop at every eighth. */
static inline size_t indent_of(const char *line)
{
	size_t column = 0;

	for (; *line == ' ' || *line == '\t'; line++)
		column = *line == ' ' ? column + 1 : (column | 7) + 1;
	return column;
}

static inline char *trim_end(const char *start, const char *end)
{
	while (end > start && is_blank(end[-1]))
		end--;
	return (char *)end;
}

static inline bool begins(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static inline bool ends(const char *start, const char *end, const char *suffix)
{
	size_t length = strlen(suffix);

	return (size_t)(end - start) >= length &&
	       !memcmp(end - length, suffix, length);
}

/* Moves *@text past @prefix, if that is there. */
static inline bool skip(char **text, const char *prefix)
{
	if (!begins(*text, prefix))
		return false;
	*text += strlen(prefix);
	return true;
}

/* Moves *@text past the characters of @set, and returns their number. */
static inline size_t skip_all(char **text, const char *set)
{
	size_t count = strspn(*text, set);

	*text += count;
	return count;
}

/* Makes one space of each run of blanks. */
static inline void squeeze(char *text)
{
	char *to = text;

	while (*text) {
		if (skip_all(&text, BLANKS))
			*to++ = ' ';
		else
			*to++ = *text++;
	}
	*to = '\0';
}

static inline bool is_all(const char *text, const char *set)
{
	return *text && !text[strspn(text, set)];
}

/* @patterns are the shell's, and end with NULL. */
static inline bool fits_any(const char *text, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, text, 0))
		patterns++;
	return *patterns;
}

#endif /* STKCTL_IMPORT_SCAN_H */
