/* SPDX-License-Identifier: GPL-2.0 */
/* Feeds the module's records to a stream, with their symbols before them. */
#ifndef STKCTL_KERNEL_FEED_H
#define STKCTL_KERNEL_FEED_H

#include "kernel/code.h"
#include "kernel/mask.h"
#include "record/stream.h"
#include "symbol/symtab.h"

/* Zero it, and set the first three. */
struct feed {
	struct netlink *nl;
	struct stream *stream;
	bool keeps_code; /* of the kernel's functions that events are in */
	struct buf records; /* the caller adds to these */
	/* The rest is private. */
	struct symtab known;
	struct map hooked; /* struct hooked, by address */
	struct map wanted; /* addresses to ask for, all of @epoch */
	struct map address_fields; /* a struct buf of struct field, by source */
	struct code_keeper code;
	enum {
		FEED_UNDECIDED,
		FEED_SHOWS,
		FEED_MASKS
	} addresses;
	struct mask mask;
	u32 epoch;
	struct buf items;
};

/* Makes frames carry the names in @targets, which must outlive @feed. */
void feed_prefer_names(struct feed *feed, const struct buf *targets);

/* Puts all of @records, in order of time if @by_time, and empties it. */
int feed_put(struct feed *feed, bool by_time);

/* Puts the records of a recipe, and empties @records. */
int feed_put_sources(struct feed *feed, struct buf *records);

/* Looks up a function in the kernel's own text. @feed owns the name. */
int feed_name(struct feed *feed, u64 address, const char **name);

void feed_free(struct feed *feed);

#endif /* STKCTL_KERNEL_FEED_H */
