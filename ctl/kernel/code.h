/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the code of the kernel's functions in a stream, so that it can be annotated anywhere. */
#ifndef STKCTL_KERNEL_CODE_H
#define STKCTL_KERNEL_CODE_H

#include "kernel/netlink.h"
#include "record/stream.h"
#include "symbol/symtab.h"

/* Empty when zeroed. */
struct code_keeper {
	struct map seen; /* by function and start */
	struct buf record;
};

/* Puts a REC_CODE for the function of @frame, unless it has had one or is gone. */
int code_put(struct code_keeper *keeper, struct netlink *nl,
	     struct stream *stream, const struct frame *frame, u32 epoch);

void code_free(struct code_keeper *keeper);

#endif /* STKCTL_KERNEL_CODE_H */
