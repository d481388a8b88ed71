/* SPDX-License-Identifier: GPL-2.0 */
/* Counts what a stream delivered and what it lost. */
#ifndef STKCTL_RECORD_TALLY_H
#define STKCTL_RECORD_TALLY_H

#include "record/record.h"

enum {
	LOSS_UNKNOWN = STK_LOSS_KINDS, /* kinds from a newer module */
	LOSS_UNDELIVERED, /* counted by the module, but not in the stream */
	NR_LOSSES
};

/* Why a user stack is cut. */
enum {
	CUT_UNWIND,
	CUT_LOCKED,
	CUT_PAGED_OUT,
	CUT_DENIED,
	CUT_UNMAPPED,
	CUT_GENERATED,
	CUT_NO_FILE,
	NR_CUTS
};

/* Empty when zeroed. */
struct tally {
	u64 events;
	u64 cut_stacks;
	u64 cut_user_stacks[NR_CUTS];
	u64 may_skip; /* user stacks with USTACK_MAY_SKIP */
	u64 lost[NR_LOSSES];
	u64 rejected[STK_REJECT_KINDS];
	/* The latest of the present recording, and the coarsest of those before it. */
	struct stk_resolution resolution, earlier;
	u16 reject_flags; /* those that all recordings have */
	bool is_of_stalls;
	bool has_rejects;
	unsigned int unended; /* recordings without an end */
	/* The share of the present recording, as of its latest totals. */
	u64 events_here;
	u64 lost_here[NR_LOSSES];
};

void tally_add(struct tally *tally, const struct stk_header *record,
	       const struct event *event);

/* Prints the totals, with causes and cures. True if nothing is missing. */
bool tally_report(const struct tally *tally);

/* The same, but adds the lines to @lines, each with a NUL. */
bool tally_describe(const struct tally *tally, struct buf *lines);

#endif /* STKCTL_RECORD_TALLY_H */
