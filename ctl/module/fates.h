/* SPDX-License-Identifier: GPL-2.0 */
/* Puts in a stream what became of the errors in a tree, while the code is there to be read. */
#ifndef STKCTL_MODULE_FATES_H
#define STKCTL_MODULE_FATES_H

#include "arch/fate.h"
#include "record/stream.h"
#include "util/map.h"

/* Empty when zeroed. */
struct fates {
	u32 epoch;
	struct map known; /* enum fate, by address and results; of @epoch */
};

/* Before @event: puts a REC_FATE for each call that may have made its root fail, unless it has had one. */
int fates_put(struct fates *fates, struct code_reader *reader,
	      struct stream *stream, const struct event *event);

void fates_free(struct fates *fates);

#endif /* STKCTL_MODULE_FATES_H */
