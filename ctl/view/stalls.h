/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a stall. */
#ifndef STKCTL_VIEW_STALLS_H
#define STKCTL_VIEW_STALLS_H

#include "view/view.h"

/* For an @event that has one. */
void stall_print(struct view *view, const struct event *event);

#endif /* STKCTL_VIEW_STALLS_H */
