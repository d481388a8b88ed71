/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a function's instructions, each with its share. */
#ifndef STKCTL_ANNOTATE_LISTING_H
#define STKCTL_ANNOTATE_LISTING_H

#include "annotate/heat.h"

extern const struct view_ops annotate_view;

/* Fails, before it prints anything, with what it needs. */
int listing_print(struct heat *heat, struct body *body, struct printer *out);

#endif /* STKCTL_ANNOTATE_LISTING_H */
