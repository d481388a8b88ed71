/* SPDX-License-Identifier: GPL-2.0 */
/* Brings a capture's mappings to a stream, each file's record before its first use. */
#ifndef STKCTL_MODULE_MAPPINGS_H
#define STKCTL_MODULE_MAPPINGS_H

#include "module/capture.h"
#include "record/stream.h"
#include "util/map.h"

/* Empty when zeroed. It must outlive the stream's last record. */
struct mappings {
	struct map files; /* by the module's key */
	struct map images; /* the id of a vDSO, by size and word size */
	u32 last_id;
	u32 round; /* goes up with each mappings_put() */
	struct map warned; /* by cause */
	struct buf batch;
	struct buf record;
};

/* Opens the file of a mapping in the latest reply, for remote_dup(). Never hangs. */
int mappings_open_file(struct capture *capture,
		       const struct stk_mapping *mapping, int *fd);

/* Call it after reading events, and before putting them. */
int mappings_put(struct mappings *mappings, struct capture *capture,
		 struct stream *stream);
void mappings_free(struct mappings *mappings);

#endif /* STKCTL_MODULE_MAPPINGS_H */
