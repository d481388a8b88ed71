/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file for a result that comes late. A bad path fails at once, and an old
 * file stays as it is until there is something to replace it with.
 */
#ifndef STKCTL_UTIL_OUTPUT_H
#define STKCTL_UTIL_OUTPUT_H

#include "util/util.h"

/* Zeroed, it is stdout. */
struct output {
	const char *path;
	const char *name; /* for errors; set by output_begin() */
	int fd;
	bool is_unused; /* we created it, and have not begun */
};

/* "-" is stdout. @path must outlive @output. */
int output_open(struct output *output, const char *path);

/* Empties the file, and makes @fd and @name valid. */
int output_begin(struct output *output);

/* Closes the file. Returns @err, or else the error of that. */
int output_end(struct output *output, int err);

/* Removes a file that was created for nothing. */
void output_free(struct output *output);

#endif /* STKCTL_UTIL_OUTPUT_H */
