/* SPDX-License-Identifier: GPL-2.0 */
/* Scratch files, and runs of the stkctl that $STKCTL names. */
#ifndef UNIT_RUN_H
#define UNIT_RUN_H

#include "util/buf.h"

struct result {
	int status;
	const char *out;
	const char *err;
};

/* A path in a directory that is removed at exit. Each name has one path. */
const char *scratch(const char *name);

/* Runs a shell command in that directory. The result lasts until the next. */
__printf(1, 2) const struct result *run(const char *format, ...);

/* These abort if they fail. load() replaces what @buf holds. */
const char *load(const char *path, struct buf *buf);
void save(const char *path, const void *data, size_t size);

/* Sends notice()'s lines to a scratch file. */
void mute_notices(void);

unsigned int count_lines(const char *text);

/* Compares all of @text if it lacks @part, so that a failure shows it. */
#define EXPECT_HAS(part, text) EXPECT_STREQ(part, part_or_all(part, text))

static inline const char *part_or_all(const char *part, const char *text)
{
	return strstr(text, part) ? part : text;
}

#endif /* UNIT_RUN_H */
