// SPDX-License-Identifier: GPL-2.0
/* Reading, writing and searching text. */
#include <regex.h>

#include "text.h"

char *read_file(const char *path)
{
	size_t room = 4096, size = 0;
	int fd = open(path, O_RDONLY);
	char *text = resize(NULL, room);
	ssize_t got;

	while (fd >= 0 && (got = read(fd, text + size, room - size - 1)) > 0) {
		size += got;
		if (size > room / 2)
			text = resize(text, room *= 2);
	}
	if (fd >= 0)
		close(fd);
	text[size] = '\0';
	return text;
}

bool try_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	ssize_t taken = 1;

	if (fd < 0)
		return false;
	/* The lists of tracefs take one word at a time. */
	while (*text && (taken = write(fd, text, strlen(text))) > 0)
		text += taken;
	close(fd);
	return taken > 0;
}

void write_file(const char *path, const char *text)
{
	if (!try_write(path, text))
		die("writing \"%s\" to %s: %s", text, path, strerror(errno));
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}

char *next_line(char **text)
{
	return *text && **text ? strsep(text, "\n") : NULL;
}

bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

int count_of(const char *text, const char *needle)
{
	int n = 0;

	for (; (text = strstr(text, needle)); text += strlen(needle))
		n++;
	return n;
}

static bool search(const char *text, const char *regex, regmatch_t found[2])
{
	regex_t compiled;
	int err;

	if (regcomp(&compiled, regex, REG_EXTENDED | REG_NEWLINE))
		die("bad regular expression: %s", regex);
	err = regexec(&compiled, text, found ? 2 : 0, found, 0);
	regfree(&compiled);
	return !err;
}

bool matches(const char *text, const char *regex)
{
	return search(text, regex, NULL);
}

char *extract(const char *text, const char *regex)
{
	regmatch_t found[2];

	if (!search(text, regex, found))
		die("nothing matches /%s/ in: %.300s", regex, text);
	return strndup(text + found[1].rm_so, found[1].rm_eo - found[1].rm_so);
}
