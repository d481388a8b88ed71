/* SPDX-License-Identifier: GPL-2.0 */
/* The sink that writes a recording. */
#ifndef STKCTL_RECORD_WRITER_H
#define STKCTL_RECORD_WRITER_H

#include "record/stream.h"

/*
 * Opens @path, or stdout for "-". @path must outlive the sink. A file stays as
 * it was until the first flush; if none comes, freeing the sink removes a file
 * that it created.
 */
int writer_open(const char *path, struct sink **sink);

/* The same for a file that is open, and stays so. @name is for errors. */
int writer_open_fd(int fd, const char *name, struct sink **sink);

#endif /* STKCTL_RECORD_WRITER_H */
