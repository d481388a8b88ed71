// SPDX-License-Identifier: GPL-2.0
/* Checking JSON Lines. */
#include <ctype.h>

#include "json.h"
#include "text.h"

/* Each skip_*() returns what follows its part, or NULL if that is malformed. */
static const char *skip_value(const char *at);

static const char *skip_space(const char *at)
{
	return at ? at + strspn(at, " \t") : NULL;
}

static const char *skip_escape(const char *at)
{
	if (*at == 'u')
		return strspn(at + 1, "0123456789abcdefABCDEF") >= 4 ? at + 5 :
								       NULL;
	return *at && strchr("\"\\/bfnrt", *at) ? at + 1 : NULL;
}

static const char *skip_character(const char *at)
{
	unsigned char first = *at++;
	int more = (first >= 0xc2) + (first >= 0xe0) + (first >= 0xf0);

	if (first < ' ' || first > 0xf4 || (first >= 0x80 && !more))
		return NULL;
	while (more--)
		if ((*at++ & 0xc0) != 0x80)
			return NULL;
	return first == '\\' ? skip_escape(at) : at;
}

static const char *skip_string(const char *at)
{
	if (*at++ != '"')
		return NULL;
	while (at && *at != '"')
		at = skip_character(at);
	return at ? at + 1 : NULL;
}

static const char *skip_member(const char *at)
{
	at = skip_space(skip_string(at));
	return at && *at == ':' ? skip_value(skip_space(at + 1)) : NULL;
}

static const char *skip_list(const char *at, char end,
			     const char *(*skip_item)(const char *))
{
	if (*skip_space(at + 1) == end)
		return skip_space(at + 1) + 1;
	do {
		at = skip_space(skip_item(skip_space(at + 1)));
	} while (at && *at == ',');
	return at && *at == end ? at + 1 : NULL;
}

static const char *skip_value(const char *at)
{
	static const char *const words[] = { "true", "false", "null" };
	char *end;

	if (*at == '{')
		return skip_list(at, '}', skip_member);
	if (*at == '[')
		return skip_list(at, ']', skip_value);
	if (*at == '"')
		return skip_string(at);
	for (int i = 0; i < COUNT_OF(words); i++)
		if (starts_with(at, words[i]))
			return at + strlen(words[i]);
	if (!isdigit(at[*at == '-']))
		return NULL;
	strtod(at, &end);
	return memchr(at, 'x', end - at) ? NULL : end;
}

int check_json_lines(const char *text)
{
	int n = 0;

	for_each_line(line, text) {
		const char *end = skip_value(line);

		if (line[0] != '{' || !end || *end)
			die("not a JSON object: %.500s", line);
		n++;
	}
	return n;
}

double json_number(const char *text, const char *key)
{
	return atof(extract(text, format("\"%s\":([0-9.]+)", key)));
}

char *json_lines(const char *text, const char *regex)
{
	char *found = format("%s", "");

	for_each_line(line, text)
		if (matches(line, regex))
			found = format("%s%s\n", found, line);
	return found;
}

double json_sum(const char *text, const char *regex, const char *key)
{
	double sum = 0;

	for_each_line(line, text)
		if (matches(line, regex))
			sum += json_number(line, key);
	return sum;
}
