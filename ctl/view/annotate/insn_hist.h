/* SPDX-License-Identifier: GPL-2.0 */
/* Adds up a stream by the instruction that each event came at, and keeps the means to show it. */
#ifndef STKCTL_VIEW_ANNOTATE_INSN_HIST_H
#define STKCTL_VIEW_ANNOTATE_INSN_HIST_H

#include "debuginfo/debug.h"
#include "elf/object.h"
#include "view/view.h"

/* A function that has had events. */
struct body {
	const struct function *function;
	u32 size;
	bool is_user;
	struct object *object; /* in user space; NULL for code that has no file */
	u64 in_file; /* of its start */
	struct map values; /* u64, by the u32 offset */
	u64 sum;
};

/* Zero it, and set @view. */
struct insn_hist {
	struct view *view;
	struct map bodies;
	struct map
		code; /* a struct buf with a struct rec_code, by its two names and its size */
	struct debug debug;
	/* The rest is private. */
	struct search_path search;
	struct map objects;
	struct map frames;
};

/* These take every record, and the events that count. */
void insn_hist_record(struct insn_hist *insn_hist,
		      const struct stk_header *record);
void insn_hist_add(struct insn_hist *insn_hist, const struct event *event);

/* The recorded code of a function of the kernel, or NULL. */
const struct rec_code *insn_hist_code(struct insn_hist *insn_hist,
				      const struct body *body);

/* Sets every value to 0. */
void insn_hist_clear(struct insn_hist *insn_hist);
void insn_hist_free(struct insn_hist *insn_hist);

#endif /* STKCTL_VIEW_ANNOTATE_INSN_HIST_H */
