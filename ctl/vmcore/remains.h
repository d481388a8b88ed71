/* SPDX-License-Identifier: GPL-2.0 */
/* What an image of memory has of one capture. */
#ifndef STKCTL_VMCORE_REMAINS_H
#define STKCTL_VMCORE_REMAINS_H

#include <stk/record.h>

#include "vmcore/names.h"

/* An event that has been found. They are many, so they are read again when their turn comes. */
struct found {
	u64 time;
	u32 ring; /* an index; or OPEN_TREE */
	u32 place; /* in that ring; or of the slot, among the chunks */
};

#define OPEN_TREE UINT32_MAX

struct remains {
	const struct pagelist *pagelist;
	struct stk_vmcore_capture head;
	struct settings settings; /* empty if they are missing */
	struct buf records; /* the others that were kept; checked */
	struct buf rings, counters; /* struct region */
	struct region buckets, chunks;

	/* remains_put() fills these in. */
	struct buf found;
	u64 lost[STK_LOSS_KINDS];
	u64 open_trees;
	u64 user_stacks; /* that were left out */
	u64 missing; /* bytes of the buffers that the image lacks */
	u64 damaged; /* bytes in a ring that are no event */
	u64 *budget; /* the bytes that may still be read, by all captures */
};

/* False if @pagelist is no capture's. @remains needs remains_free() in any case. */
bool remains_open(struct remains *remains, const struct pagelist *pagelist);
void remains_free(struct remains *remains);

/* Puts a whole stream. */
int remains_put(struct remains *remains, struct vmcore_names *names,
		struct stream *stream);

/* The rest is for this folder. False, and leaves none, if the budget has no @size bytes. */
bool remains_spend(struct remains *remains, u64 size);

/* Adds to @found, and returns the sum of their counts. Sets *@is_whole. */
u64 ring_find_events(struct remains *remains, u32 index, bool *is_whole);
void slots_find_trees(struct remains *remains);

/* These replace @record with an event in our byte order. False if it can't be read. */
bool ring_load_event(const struct region *ring, u32 place, struct buf *record);
bool slot_load_tree(struct remains *remains, u32 place, struct buf *record);

#endif /* STKCTL_VMCORE_REMAINS_H */
