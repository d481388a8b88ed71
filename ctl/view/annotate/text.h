/* SPDX-License-Identifier: GPL-2.0 */
/* A function's code and its source lines, from its file or from the recording. */
#ifndef STKCTL_VIEW_ANNOTATE_TEXT_H
#define STKCTL_VIEW_ANNOTATE_TEXT_H

#include "view/annotate/disassemble.h"
#include "view/annotate/insn_hist.h"
#include "debuginfo/lines.h"

struct text {
	struct buf code;
	u64 address; /* to show for its first byte */
	enum instruction_set set;
	struct buf no_lines; /* what it would take to have some; or empty */
	/* The rest is private. */
	struct object *object;
	Dwarf *dwarf;
	u64 in_dwarf;
};

/* Fills in the zeroed @text, or fails with the file that it needs. Free it either way. */
int text_load(struct text *text, struct insn_hist *insn_hist,
	      const struct body *body);

/* The innermost line at @offset. Its file is NULL if that is not known. */
struct source_place text_line(const struct text *text, u32 offset);

/* Appends the name of another function that starts at @address, if that is known. */
void text_name(const struct text *text, u64 address, struct buf *name);

void text_free(struct text *text);

#endif /* STKCTL_VIEW_ANNOTATE_TEXT_H */
