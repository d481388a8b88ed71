/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles --when. */
#ifndef STKCTL_WATCH_CONDITION_H
#define STKCTL_WATCH_CONDITION_H

#include "util/buf.h"

/* Fills @ops with struct stk_op. Sets *@census if that tests a metric of threads. */
int condition_compile(const char *text, struct buf *ops, bool *census);

#endif /* STKCTL_WATCH_CONDITION_H */
