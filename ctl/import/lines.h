/* SPDX-License-Identifier: GPL-2.0 */
/* Reads text a line at a time, holding only a window of it. */
#ifndef STKCTL_IMPORT_LINES_H
#define STKCTL_IMPORT_LINES_H

#include <iconv.h>

#include "util/buf.h"
#include "util/error.h"

#define MAX_LINE_MIB 16

struct lines {
	int fd;
	const char *name;
	u64 number; /* of the latest line, from 1 */
	size_t length; /* of that line */
	int err; /* why lines_next() returned NULL; 0 at the end */
	bool allow_nul; /* read it as a space */
	bool keep_nbsp; /* in folded names; elsewhere it is a space, as on a web page */
	bool is_spaced; /* an empty line was added after each */

	struct buf text; /* in UTF-8 */
	size_t next; /* the offset in @text of the next line */
	char newline;
	bool at_end; /* all of the rest is in @text */
	u64 bytes;
	iconv_t decoder; /* NULL unless the file is in UTF-16 */
	struct buf raw; /* what waits for @decoder */
};

/* Fills the first window. Call lines_free() even if this fails. */
int lines_open(struct lines *lines, int fd, const char *name,
	       const struct buf *head);

/*
 * Returns the next line, or NULL. It has no colours, no "> " of a quotation, and no
 * white space at its end. The caller may change it, and it lasts until the next call.
 */
char *lines_next(struct lines *lines);

/* Makes @copy give the whole lines of the first window, and no more. */
void lines_preview(const struct lines *lines, struct lines *copy);

void lines_free(struct lines *lines);

/* fail(), with the file's name and the latest line's number in front. */
#define fail_line(lines, format, ...)                                  \
	fail("%s, line %llu: " format, (lines)->name, (lines)->number, \
	     ##__VA_ARGS__)

#endif /* STKCTL_IMPORT_LINES_H */
