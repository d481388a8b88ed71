/* SPDX-License-Identifier: GPL-2.0 */
/* Whole reads and writes on file descriptors. */
#ifndef STKCTL_UTIL_FILE_H
#define STKCTL_UTIL_FILE_H

#include <sys/stat.h>
#include <sys/types.h>

#include "util/buf.h"

/*
 * Writes and empties @buf. @name is for the error. Returns ERR_DONE if the
 * reader has gone away.
 */
int file_write(int fd, const char *name, struct buf *buf);

/* Appends up to @size bytes; fewer only at the end of the file. */
int file_read(int fd, const char *name, struct buf *buf, size_t size);

/* Appends what can be read of a file in /proc, and returns buf_str(). */
const char *file_read_all(const char *path, struct buf *text);

/* Reads the first line of a small file, such as a sysctl, without its end. */
bool file_read_line(const char *path, char *line, size_t size);

/* Reads all of @size bytes at @offset. */
bool file_read_at(int fd, u64 offset, void *to, size_t size);

/* What changes when a file is written: its size, and the time in nanoseconds. */
bool file_version(int fd, u64 *size, s64 *changed);

/* Whether @path leads to the file that is open as @fd. If so, it has set @status. */
bool file_is_at(int fd, const char *path, struct stat *status);

/*
 * These open a path that others chose, for reading, or return -1. They never open a
 * device or a pipe. With O_NOFOLLOW for @flags, a link is refused too.
 */
__printf(1, 2) int file_open_regular(const char *format, ...);
int file_open_checked(const char *path, int flags);

/* Opens or creates @path for writing, and leaves what it holds. */
int file_open_output(const char *path, mode_t mode, bool *created);

/* An empty file in memory, which goes away when it is closed; or -1. */
int file_open_nameless(void);

/* Appends an int for each entry of a directory in /proc that is a number. False with errno set. */
bool file_list_numbers(const char *path, struct buf *numbers);

#define FILE_PRIVATE 0600

/* For what will hold the kernel's addresses: empties an old file, and makes it private. */
int file_take_over(int fd, const char *name);

/* Raises the limit on open files. Only when it is needed, since a traced program inherits it. */
bool file_allow_more(void);

/* The caller frees it. */
char *file_path_of(int fd);

#endif /* STKCTL_UTIL_FILE_H */
