/* SPDX-License-Identifier: GPL-2.0 */
/* Prints what is known of one call beside its name and its time. */
#ifndef STKCTL_VIEW_CALL_H
#define STKCTL_VIEW_CALL_H

#include "view/view.h"

/* Where @node was called, if that line is known; else NULL. */
const struct frame *call_site(struct view *view, const struct event *event,
			      const struct node *node);

/* "file:line", after those of the calls that were inlined there. */
void call_print_site(struct printer *out, const struct frame *site);

void call_print_result(const struct view *view, struct printer *out,
		       const struct call_result *result);

/* What goes between its parentheses. */
void call_print_values(struct view *view, struct printer *out,
		       const struct event *event, const struct node *node);

/* What --why has to say of it, in text after a comma. */
void call_print_blame(struct view *view, const struct event *event,
		      const struct node *node);

#endif /* STKCTL_VIEW_CALL_H */
