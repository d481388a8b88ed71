/* SPDX-License-Identifier: GPL-2.0 */
/* The little of ELF that the thin build reads too, and so without libelf. */
#ifndef STKCTL_SYMBOL_BUILD_ID_H
#define STKCTL_SYMBOL_BUILD_ID_H

#include "util/buf.h"

#define MAX_BUILD_ID 64

/* Appends the file's GNU build id to @id, if it has one. */
void build_id_read(int fd, struct buf *id);

/* The same for the running kernel, or its @module. @root goes before /sys. */
void build_id_of_running(const char *root, const char *module, struct buf *id);

#endif /* STKCTL_SYMBOL_BUILD_ID_H */
