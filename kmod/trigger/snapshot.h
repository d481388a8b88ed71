/* SPDX-License-Identifier: GPL-2.0 */
/* A task dump that waits in memory for its reader. All of these may sleep. */
#ifndef STK_TRIGGER_SNAPSHOT_H
#define STK_TRIGGER_SNAPSHOT_H

#include <net/netlink.h>

#include "sink/readout.h"

struct stk_snapshot_chunk;
struct stk_walk;

struct stk_snapshot {
	struct stk_walk *walk;
	struct stk_snapshot_chunk *chunks;
};

/* Ids are the calling process's. One whose init failed is still to be destroyed. */
int stk_snapshot_init(struct stk_snapshot *snapshot,
		      struct netlink_ext_ack *extack);
void stk_snapshot_destroy(struct stk_snapshot *snapshot);

/* Fills an empty one. False if memory ran out before the end. */
bool stk_snapshot_take(struct stk_snapshot *snapshot);
void stk_snapshot_read(const struct stk_snapshot *snapshot,
		       struct stk_readout *out);
void stk_snapshot_clear(struct stk_snapshot *snapshot);

#endif /* STK_TRIGGER_SNAPSHOT_H */
