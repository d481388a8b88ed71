// SPDX-License-Identifier: GPL-2.0
/*
 * Reads lines such as "c0101234 T schedule". One that is damaged is an error, since its
 * function's addresses would get the name of the one before.
 */

#include "record/system_map.h"
#include "util/error.h"
#include "util/file.h"

#define CHUNK_SIZE (64 << 10)
#define MAX_LINE 4096
#define BLANKS " \t"

struct parser {
	struct ksyms *ksyms;
	struct buf line;
	u64 number;
};

static int refuse_line(const struct parser *parser)
{
	if (!parser->ksyms->entries.size)
		return fail(
			"%s is neither a System.map nor a vmlinux; the kernel's build leaves both in its top directory",
			parser->ksyms->path);
	return fail("%s is damaged at line %llu; copy it again",
		    parser->ksyms->path, parser->number + 1);
}

/* A symbol that is undefined has no address. */
static int take_line(struct parser *parser)
{
	char *text = (char *)buf_str(&parser->line), *rest;
	const char *first = strtok_r(text, BLANKS, &rest);
	const char *type = strtok_r(NULL, BLANKS, &rest);
	const char *name = strtok_r(NULL, BLANKS, &rest);
	const char *more = strtok_r(NULL, BLANKS, &rest);
	size_t digits = first ? strspn(first, "0123456789abcdefABCDEF") : 0;

	parser->line.size = 0;
	if (!first || (type && !name && !first[1] && strchr("Uwv", *first)))
		return 0;
	if (!name || more || type[1] || first[digits] ||
	    (digits != 8 && digits != 16))
		return refuse_line(parser);
	ksyms_add(parser->ksyms, strtoull(first, NULL, 16), *type, name);
	return 0;
}

static int take_character(struct parser *parser, unsigned int c)
{
	int err;

	if (c == '\r' || c == '\n') {
		err = take_line(parser);
		parser->number += c == '\n';
		return err;
	}
	if (c > UINT8_MAX || (c < ' ' && c != '\t') ||
	    parser->line.size == MAX_LINE)
		return refuse_line(parser);
	buf_add_char(&parser->line, c);
	return 0;
}

static size_t skip_mark(const struct buf *chunk, const char *mark)
{
	size_t size = strlen(mark);

	return chunk->size >= size && !memcmp(chunk->data, mark, size) ? size :
									 0;
}

int system_map_read(struct ksyms *ksyms, int fd, struct buf *chunk)
{
	/* Windows saves text with a byte order mark, and often as UTF-16. */
	size_t little = skip_mark(chunk, "\xff\xfe"),
	       big = skip_mark(chunk, "\xfe\xff");
	size_t at = little + big + skip_mark(chunk, "\xef\xbb\xbf");
	size_t width = little || big ? 2 : 1;
	struct parser parser = { .ksyms = ksyms };
	int err = 0;

	for (; !err && chunk->size; at = 0) {
		const u8 *bytes = (const u8 *)chunk->data;

		for (; !err && at + width <= chunk->size; at += width)
			err = take_character(&parser,
					     width == 1 ?
						     bytes[at] :
						     bytes[at + !!big] |
							     bytes[at + !big]
								     << 8);
		chunk->size = 0;
		if (!err)
			err = file_read(fd, ksyms->path, chunk, CHUNK_SIZE);
	}
	if (!err)
		err = take_line(&parser);
	buf_free(&parser.line);
	return err;
}
