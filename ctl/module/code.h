/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the kernel's build ids and code in a stream, so that it can be looked into anywhere. */
#ifndef STKCTL_MODULE_CODE_H
#define STKCTL_MODULE_CODE_H

#include "module/netlink.h"
#include "record/stream.h"
#include "record/symtab.h"

/* Empty when zeroed. */
struct code_keeper {
	struct map seen; /* by function and start */
	struct map images; /* of code.c, by name */
	struct buf record;
};

/* Before @symbol: puts a REC_IMAGE, unless the last one of its module still holds. */
int code_put_image(struct code_keeper *keeper, struct netlink *nl,
		   struct stream *stream, const struct stk_symbol *symbol);

/* Puts a REC_CODE for the function of @frame, unless it has had one or is gone. */
int code_put(struct code_keeper *keeper, struct netlink *nl,
	     struct stream *stream, const struct frame *frame, u32 epoch);

/* Appends to @code. False if it could not all be read. */
bool code_read(struct netlink *nl, u64 start, u32 size, u32 epoch,
	       struct buf *code);

void code_free(struct code_keeper *keeper);

#endif /* STKCTL_MODULE_CODE_H */
