/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of a frame, as Go's own dump shows them. */
#ifndef STKCTL_VIEW_GOROUTINES_ARGS_H
#define STKCTL_VIEW_GOROUTINES_ARGS_H

#include "view/goroutines/memory.h"
#include "runtime/go/location.h"

/* Adds text such as "0x1, {0x2?, _}" for the arguments that start at @base. */
void go_args_format(struct buf *out, const struct go_location *location,
		    struct go_memory *memory, u64 base);

#endif /* STKCTL_VIEW_GOROUTINES_ARGS_H */
