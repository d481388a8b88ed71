/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the code of a file in anonymous memory, where a program has moved it. */
#ifndef STKCTL_MODULE_MOVED_H
#define STKCTL_MODULE_MOVED_H

#include <stk/record.h>

#include "module/capture.h"

struct moved_range {
	u64 start, end;
	u64 offset; /* in the file */
};

/*
 * Adds to @ranges the parts of @guess, a STK_MAPPING_GUESS, whose bytes are those of its file.
 * @fd is as mappings_open_file() gives it. What can't be read is left out.
 */
void moved_find(struct capture *capture, const struct stk_mapping *guess,
		int fd, struct buf *ranges);

#endif /* STKCTL_MODULE_MOVED_H */
