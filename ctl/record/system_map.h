/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a System.map. */
#ifndef STKCTL_RECORD_SYSTEM_MAP_H
#define STKCTL_RECORD_SYSTEM_MAP_H

#include "record/ksyms.h"

/* Adds the symbols of @fd, which may be a pipe. @chunk has what was read from it before. */
int system_map_read(struct ksyms *ksyms, int fd, struct buf *chunk);

#endif /* STKCTL_RECORD_SYSTEM_MAP_H */
