/* SPDX-License-Identifier: GPL-2.0 */
/* The consumer that writes a recording. */
#ifndef STKCTL_RECORD_WRITER_H
#define STKCTL_RECORD_WRITER_H

#include "record/stream.h"

/*
 * Opens @path, or stdout for "-". @path must outlive the consumer. A file stays as
 * it was until the first flush; if none comes, freeing the consumer removes a file
 * that it created.
 */
int writer_open(const char *path, struct consumer **consumer);

/* The same for a file that is open, and stays so. @name is for errors. */
int writer_open_fd(int fd, const char *name, struct consumer **consumer);

#endif /* STKCTL_RECORD_WRITER_H */
