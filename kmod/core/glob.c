// SPDX-License-Identifier: GPL-2.0
/* Wildcards, without recursion. */

#include <linux/string.h>

#include "core/glob.h"

/* Returns what follows the class at @at, or NULL if that has no end. */
static const u8 *stk_glob_class(const u8 *at, u8 c, bool *matches)
{
	bool inverted = *at == '!', found = false;

	at += inverted;
	do {
		u8 low = *at++, high = low;

		if (!low)
			return NULL;
		if (*at == '-' && at[1] && at[1] != ']') {
			high = at[1];
			at += 2;
		}
		found |= c >= low && c <= high;
	} while (*at != ']');
	*matches = found != inverted;
	return at + 1;
}

/* Returns the rest of the pattern if its first item takes @c; else NULL. */
static const u8 *stk_glob_step(const u8 *pattern, u8 c)
{
	const u8 *rest;
	bool matches;

	if (*pattern == '?')
		return pattern + 1;
	if (*pattern == '[') {
		rest = stk_glob_class(pattern + 1, c, &matches);
		if (rest)
			return matches ? rest : NULL;
	}
	if (*pattern == '\\' && pattern[1])
		pattern++;
	return *pattern == c ? pattern + 1 : NULL;
}

bool stk_glob(const char *pattern, const char *text)
{
	const char *star = NULL, *resume = NULL;

	while (*text) {
		if (*pattern == '*') {
			star = ++pattern;
			resume = text;
			continue;
		}
		pattern = (const char *)stk_glob_step((const u8 *)pattern,
						      *text++);
		if (pattern)
			continue;
		if (!star)
			return false;
		pattern = star;
		text = ++resume;
	}
	while (*pattern == '*')
		pattern++;
	return !*pattern;
}

size_t stk_glob_cost(const char *pattern)
{
	const char *at = strrchr(pattern, ']') ?: pattern;
	size_t passes = 1;

	/* A class that has no end is searched for one each time. */
	while (*at)
		passes += *at++ == '[';
	return passes * strlen(pattern);
}
