/* SPDX-License-Identifier: GPL-2.0 */
/* Reads tracefs, whether it is mounted or not. Nothing is ever written there. */
#ifndef STKCTL_TARGET_TRACEFS_H
#define STKCTL_TARGET_TRACEFS_H

#include "util/buf.h"

/* Replaces @text with the contents of a file, by its path inside. */
__printf(2, 3) int tracefs_read(struct buf *text, const char *format, ...);

#endif /* STKCTL_TARGET_TRACEFS_H */
