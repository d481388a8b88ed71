/* SPDX-License-Identifier: GPL-2.0 */
/* Reading, writing and searching text. */
#ifndef GUEST_TEXT_H
#define GUEST_TEXT_H

#include "base.h"

/* Returns "" if there is no such file. */
char *read_file(const char *path);
/* Returns false and sets errno on failure. */
bool try_write(const char *path, const char *text);
void write_file(const char *path, const char *text);
bool exists(const char *path);

/* Cuts the next line off *@text, in place. Returns NULL at the end. */
char *next_line(char **text);
#define for_each_line(line, text)                     \
	for (char *line##_rest = strdup(text), *line; \
	     (line = next_line(&line##_rest));)

bool starts_with(const char *text, const char *prefix);
int count_of(const char *text, const char *needle);

/* @regex is extended; ^ and $ match at each line. */
bool matches(const char *text, const char *regex);
/* What the first parentheses of @regex match. Fails the test if nothing. */
char *extract(const char *text, const char *regex);

#endif /* GUEST_TEXT_H */
