// SPDX-License-Identifier: GPL-2.0
/* Splits a file or a pipe into lines, however an editor has saved them. */
#include <errno.h>

#include "import/lines.h"
#include "import/scan.h"
#include "util/file.h"
#include "util/progress.h"

#define WINDOW (128 << 10)
#define NBSP "\xc2\xa0"
#define UTF8_MARK "\xef\xbb\xbf"

static bool has_magic(const struct buf *text, const char *magic)
{
	return text->size >= strlen(magic) &&
	       !memcmp(text->data, magic, strlen(magic));
}

static int decode(struct lines *lines)
{
	size_t left = lines->raw.size, room = 2 * left;
	char *in = lines->raw.data, *out = buf_reserve(&lines->text, room);

	/* EINVAL is half a character, whose rest comes with the next window. */
	if (iconv(lines->decoder, &in, &left, &out, &room) == (size_t)-1 &&
	    (errno != EINVAL || lines->at_end))
		return fail("%s is damaged UTF-16; save it again as UTF-8",
			    lines->name);
	lines->text.size = out - lines->text.data;
	memmove(lines->raw.data, in, left);
	lines->raw.size = left;
	return 0;
}

static int fill(struct lines *lines)
{
	struct buf *to = lines->decoder ? &lines->raw : &lines->text;
	size_t before = to->size;

	if (file_read(lines->fd, lines->name, to, WINDOW))
		return ERR_FAILED;
	lines->at_end = to->size - before < WINDOW;
	lines->bytes += to->size - before;
	progress_bytes(lines->name, lines->fd, lines->bytes);
	return lines->decoder ? decode(lines) : 0;
}

/* PowerShell's ">" writes it. */
static int begin_utf16(struct lines *lines)
{
	iconv_t decoder = iconv_open("UTF-8", "UTF-16");

	if (decoder == (iconv_t)-1)
		return fail(
			"%s is in UTF-16, which this system's iconv lacks; save it as UTF-8",
			lines->name);
	lines->decoder = decoder;
	lines->raw = lines->text;
	lines->text = (struct buf){};
	return decode(lines);
}

static char *find(const struct lines *lines, size_t from, char byte)
{
	return memchr(lines->text.data + from, byte, lines->text.size - from);
}

int lines_open(struct lines *lines, int fd, const char *name,
	       const struct buf *head)
{
	struct buf *text = &lines->text;

	*lines = (struct lines){ .fd = fd, .name = name, .bytes = head->size };
	buf_add(text, head->data, head->size);
	if (fill(lines))
		return ERR_FAILED;
	if (has_magic(text, "PERFILE2"))
		return fail(
			"%s is perf's own file; give the output of 'perf script'",
			name);
	if (has_magic(text, "\x1f\x8b"))
		return fail("%s is compressed; pipe it through zcat", name);
	if ((has_magic(text, "\xff\xfe") || has_magic(text, "\xfe\xff")) &&
	    begin_utf16(lines))
		return ERR_FAILED;

	/* The preview needs one whole line, however long. */
	while (!find(lines, 0, '\n') && !find(lines, 0, '\r') &&
	       !lines->at_end && text->size <= MAX_LINE_MIB << 20) {
		if (fill(lines))
			return ERR_FAILED;
	}
	lines->newline = '\n';
	if (!find(lines, 0, '\n') && find(lines, 0, '\r'))
		lines->newline = '\r';
	return 0;
}

/* Returns the end of the line at @lines->next, which may move; or NULL. */
static char *find_end(struct lines *lines)
{
	struct buf *text = &lines->text;
	size_t from = lines->next;
	char *end;

	while (!(end = find(lines, from, lines->newline))) {
		from = text->size - lines->next;
		if (lines->at_end)
			return from ? text->data + text->size : NULL;
		if (from > MAX_LINE_MIB << 20)
			return text->data + text->size;
		memmove(text->data, text->data + lines->next, from);
		text->size = from;
		lines->next = 0;
		lines->err = fill(lines);
		if (lines->err)
			break;
	}
	return end;
}

static int check(struct lines *lines, char *line, char *end)
{
	if (end - line > MAX_LINE_MIB << 20)
		return fail_line(lines, "it is longer than %d MiB; shorten it",
				 MAX_LINE_MIB);
	while ((line = memchr(line, '\0', end - line))) {
		if (!lines->allow_nul)
			return fail_line(
				lines,
				"it holds a NUL byte; give text, in UTF-8");
		*line = ' ';
	}
	return 0;
}

/* Returns the new end. */
static char *tidy(const struct lines *lines, char *from, char *end)
{
	char *to = from, *names = end, *value = end;

	*end = '\0';
	if (!strchr(from, '\033') && !strchr(from, *NBSP))
		return end;
	if (lines->keep_nbsp) {
		names = from + strspn(from, BLANKS NBSP);
		while (value > names &&
		       strchr(DIGITS ".\r" BLANKS NBSP, value[-1]))
			value--;
	}
	while (*from) {
		if (skip(&from, "\033[")) {
			skip_all(&from, DIGITS ";?");
			from += !!*from;
		} else if ((from < names || from >= value) &&
			   skip(&from, NBSP)) {
			*to++ = ' ';
		} else {
			*to++ = *from++;
		}
	}
	return to;
}

/* Keeps the indentation that the line had before it was quoted. */
static char *unquote(char *line)
{
	for (;;) {
		char *at = after_blanks(line);

		if (!skip_all(&at, ">") || (*at && !is_blank(*at)))
			return line;
		line = at + (*at == ' ');
	}
}

static char *read_line(struct lines *lines)
{
	char *end = find_end(lines), *line = lines->text.data + lines->next;

	if (!end)
		return NULL;
	lines->number++;
	lines->next = min_u64(end + 1 - lines->text.data, lines->text.size);
	lines->err = check(lines, line, end);
	if (lines->err)
		return NULL;

	end = trim_end(line, tidy(lines, line, end));
	*end = '\0';
	/* Not only on the first line, since files get joined. */
	skip(&line, UTF8_MARK);
	line = unquote(line);
	if (begins(after_blanks(line), "^C")) /* as a terminal echoes it */
		line = after_blanks(line) + strlen("^C");
	lines->length = end - line;
	return line;
}

char *lines_next(struct lines *lines)
{
	bool after_text = lines->length;
	char *line = read_line(lines);

	if (line && !*line && after_text && lines->is_spaced)
		return read_line(lines);
	return line;
}

void lines_preview(const struct lines *lines, struct lines *copy)
{
	const char *text = lines->text.data;
	const char *last = memrchr(text, lines->newline, lines->text.size);

	*copy = (struct lines){ .name = lines->name,
				.allow_nul = true,
				.is_spaced = lines->is_spaced,
				.newline = lines->newline,
				.at_end = true };
	buf_add(&copy->text, text,
		last && !lines->at_end ? (size_t)(last - text) :
					 lines->text.size);
	buf_str(&copy->text);
}

void lines_free(struct lines *lines)
{
	if (lines->decoder)
		iconv_close(lines->decoder);
	buf_free(&lines->text);
	buf_free(&lines->raw);
}
