/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles --when. */
#ifndef STKCTL_WATCH_CONDITION_H
#define STKCTL_WATCH_CONDITION_H

#include "util/buf.h"

/* Fills @ops with struct stk_op. Sets *@census if that tests a metric of threads. */
int condition_compile(const char *text, struct buf *ops, bool *census);

/* A stall is an event with a culprit, and no value that is measured, so it stands alone. */
bool condition_is_stall(const char *text);
int condition_parse_stall(const char *text, u64 *threshold);

#endif /* STKCTL_WATCH_CONDITION_H */
