/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a function's instructions, each with its share. */
#ifndef STKCTL_VIEW_ANNOTATE_LISTING_H
#define STKCTL_VIEW_ANNOTATE_LISTING_H

#include "view/annotate/insn_hist.h"

extern const struct view_ops annotate_view;

/* Fails, before it prints anything, with what it needs. */
int listing_print(struct insn_hist *insn_hist, struct body *body,
		  struct printer *out);

#endif /* STKCTL_VIEW_ANNOTATE_LISTING_H */
