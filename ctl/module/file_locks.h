/* SPDX-License-Identifier: GPL-2.0 */
/* Which process waits for a file lock of which other. */
#ifndef STKCTL_MODULE_FILE_LOCKS_H
#define STKCTL_MODULE_FILE_LOCKS_H

#include "record/settings.h"

/* Sets "file-locks" to "WAITER:HOLDER ..." from /proc/locks, and "file-locks-time", if any task waits. */
void file_locks_describe(struct settings *settings);

#endif /* STKCTL_MODULE_FILE_LOCKS_H */
