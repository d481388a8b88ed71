// SPDX-License-Identifier: GPL-2.0
/* The module's wildcards, beside libc's. An input is a pattern, a newline and a text. */
#include <fnmatch.h>
#include <stdlib.h>

#include "lib/fuzz.h"

#include "core/glob.h"

/* The two differ on these in a class, on one that is not closed, and on a last backslash. */
static bool means_the_same(const char *pattern)
{
	const char *open = strrchr(pattern, '[');

	if (!open)
		return !*pattern || pattern[strlen(pattern) - 1] != '\\';
	return !strpbrk(pattern, "\\^:.=") && strlen(open) > 3 &&
	       strchr(open + 3, ']');
}

void fuzz(const u8 *data, size_t size)
{
	const u8 *newline = memchr(data, '\n', size);
	char *pattern, *text;
	bool matches;

	if (!newline)
		return;
	pattern = xstrndup((const char *)data, newline - data);
	text = xstrndup((const char *)newline + 1, data + size - newline - 1);
	matches = stk_glob(pattern, text);
	fuzz_require(stk_glob_cost(pattern) >= strlen(pattern));
	if (means_the_same(pattern))
		fuzz_require(matches == !fnmatch(pattern, text, 0));
	free(text);
	free(pattern);
}
