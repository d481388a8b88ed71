/* SPDX-License-Identifier: GPL-2.0 */
/* Whole reads and writes on file descriptors. */
#ifndef STKCTL_UTIL_FILE_H
#define STKCTL_UTIL_FILE_H

#include <sys/types.h>

#include "util/buf.h"

/*
 * Writes and empties @buf. @name is for the error. Returns ERR_DONE if the
 * reader has gone away.
 */
int file_write(int fd, const char *name, struct buf *buf);

/* Appends up to @size bytes; fewer only at the end of the file. */
int file_read(int fd, const char *name, struct buf *buf, size_t size);

/* Reads the first line of a small file, such as a sysctl, without its end. */
bool file_read_line(const char *path, char *line, size_t size);

#endif /* STKCTL_UTIL_FILE_H */
