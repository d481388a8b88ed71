// SPDX-License-Identifier: GPL-2.0
/* Reads /proc/kallsyms, and knows the suffixes that compilers give to functions. */
#include <fcntl.h>
#include <fnmatch.h>

#include "symbol/ksym.h"
#include "util/error.h"
#include "util/file.h"

#define READ_SIZE (64 << 10)

/* A line is "ADDRESS TYPE NAME", and "\t[MODULE]" for a module's symbol. */
static bool parse_line(char *line, char *end, struct ksym *symbol)
{
	char *space = memchr(line, ' ', end - line), *tab;

	if (!space || end - space < 4)
		return false;
	*end = '\0';
	symbol->address = line;
	symbol->type = space[1];
	symbol->name = space + 3;
	symbol->module = end;
	if (end[-1] != ']')
		return true;

	tab = strchr(space, '\t');
	if (tab && tab[1] == '[') {
		*tab = '\0';
		end[-1] = '\0';
		symbol->module = tab + 2;
	}
	return true;
}

int kallsyms_scan(const char *path, const char *last,
		  void (*visit)(const struct ksym *symbol, void *context),
		  void *context)
{
	int fd __free(fd) = open(path, O_RDONLY | O_CLOEXEC), err;
	struct buf __free(buf) text = {};
	bool done = false;

	if (fd < 0)
		return fail(
			"cannot open %s: %m; mount /proc, on a kernel with CONFIG_KALLSYMS",
			path);
	do {
		size_t kept = text.size;
		struct ksym symbol;
		char *line, *end;

		err = file_read(fd, path, &text, READ_SIZE);
		if (err || text.size == kept)
			break;
		for (line = text.data;
		     !done && (end = memchr(line, '\n', text.size));
		     line = end + 1) {
			text.size -= end + 1 - line;
			if (!parse_line(line, end, &symbol))
				continue;
			visit(&symbol, context);
			done = last && symbol.name[0] == last[0] &&
			       symbol.name[1] == last[1] &&
			       !strcmp(symbol.name, last);
		}
		memmove(text.data, line, text.size);
	} while (!done);
	return err;
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && !memcmp(text, word, length);
}

static bool is_clone_word(const char *text, size_t length)
{
	static const char *const words[] = { "isra",	 "constprop", "llvm",
					     "lto_priv", "__uniq",    "part" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (is_word(text, length, words[i]))
			return true;
	}
	return length && strspn(text, "0123456789") == length;
}

size_t ksym_stem(const char *name, bool *is_part)
{
	const char *stem_end = strchrnul(name, '.'), *at = stem_end;

	*is_part = strstr(stem_end, ".part.");
	while (*at) {
		size_t length = strcspn(++at, ".");

		if (!is_clone_word(at, length))
			return strlen(name);
		at += length;
	}
	return stem_end - name;
}

bool ksym_is_among(const char *patterns, const char *name, const char *module)
{
	char *copy __free(pointer) = xstrdup(patterns), *rest = copy, *pattern,
		   *at;
	char *stem __free(pointer) = xstrndup(name, strcspn(name, "."));

	while (*patterns && (pattern = strsep(&rest, " "))) {
		char *mark = strstr(pattern, ":mod:");

		for (at = mark; at && *at; at++)
			*at = *at == '-' ? '_' : *at;
		if (mark &&
		    (!*module || fnmatch(mark + strlen(":mod:"), module, 0)))
			continue;
		if (mark)
			*mark = '\0';
		if (mark == pattern || !fnmatch(pattern, name, 0) ||
		    !fnmatch(pattern, stem, 0))
			return true;
	}
	return false;
}

const char *ksym_rejects(const struct ksym *symbol)
{
	const char *name = symbol->name, *cold = strstr(name, ".cold");

	if (!strchr("tTwW", symbol->type) || *name == '.' || *name == '$')
		return "is not a function";
	if (cold && (!cold[5] || cold[5] == '.'))
		return "is the cold part of a function, which is never called";
	if (!strncmp(name, "__pfx_", 6) || !strncmp(name, "__cfi_", 6))
		return "is the padding before a function";
	return NULL;
}
