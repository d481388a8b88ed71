/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One line on stderr that says how long work is going.
 *
 * It shows only on a terminal, in the foreground, and once the work has taken
 * half a second. notice() and file_write() to a terminal take it away first.
 */
#ifndef STKCTL_UTIL_PROGRESS_H
#define STKCTL_UTIL_PROGRESS_H

#include "util/util.h"

/* Replaces the line, ten times a second at most. Each call reads the clock. */
__printf(1, 2) void progress_show(const char *format, ...);

/* "reading NAME: 12 MiB", with the share if @fd is a file. */
void progress_bytes(const char *name, int fd, u64 done);

/* Takes the line away, if it is there. */
void progress_clear(void);

/* The same, but only if @fd, which is about to be written, is a terminal. */
void progress_make_way(int fd);

#endif /* STKCTL_UTIL_PROGRESS_H */
