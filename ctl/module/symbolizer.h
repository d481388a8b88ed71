/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the module's records in a stream, with their symbols before them. */
#ifndef STKCTL_MODULE_SYMBOLIZER_H
#define STKCTL_MODULE_SYMBOLIZER_H

#include "module/code.h"
#include "module/code_cache.h"
#include "module/fates.h"
#include "module/mask.h"
#include "record/stream.h"
#include "record/symtab.h"

/* What stands in for the module, for records of a kernel that no longer runs. */
struct name_source {
	/* Appends a struct stk_symbol to @symbols. What it puts in @stream comes before that. */
	int (*name)(struct name_source *source, u64 address, u32 epoch,
		    struct stream *stream, struct buf *symbols);
};

/* Zero it, and set the first group. */
struct symbolizer {
	struct netlink *nl;
	struct name_source *names; /* in place of @nl */
	struct stream *stream;
	bool keeps_code; /* of the kernel's functions that events are in */
	struct buf records; /* the caller adds to these */
	u64 last_time; /* the latest of an event that was put; the caller may reset it */
	/* The rest is private. */
	struct symtab known;
	struct map hooked; /* struct hooked, by address */
	struct map wanted; /* addresses to ask for, all of @epoch */
	struct map address_fields; /* a struct buf of struct field, by source */
	struct map
		symbol_values; /* a u32 with a bit for each that is an address to name, by source */
	struct code_keeper code;
	struct code_cache cache;
	struct fates fates;
	enum {
		SYMBOLIZER_UNDECIDED,
		SYMBOLIZER_SHOWS,
		SYMBOLIZER_MASKS
	} addresses;
	struct mask mask;
	u32 epoch;
	struct buf items;
};

/* Makes frames carry the names in @targets, which must outlive @symbolizer. */
void symbolizer_prefer_names(struct symbolizer *symbolizer,
			     const struct buf *targets);

/* Puts all of @records, in order of time if @by_time, and empties it. */
int symbolizer_put(struct symbolizer *symbolizer, bool by_time);

/* Puts the records of a struct probe_spec, and empties @records. */
int symbolizer_put_sources(struct symbolizer *symbolizer, struct buf *records);

/* Looks up a function in the kernel's own text. @symbolizer owns the name. */
int symbolizer_name(struct symbolizer *symbolizer, u64 address,
		    const char **name);

void symbolizer_free(struct symbolizer *symbolizer);

#endif /* STKCTL_MODULE_SYMBOLIZER_H */
