/* SPDX-License-Identifier: GPL-2.0 */
/* top on a terminal. */
#ifndef STKCTL_VIEW_SCREEN_SCREEN_H
#define STKCTL_VIEW_SCREEN_SCREEN_H

#include "view/view.h"

/* Sets *@ops to its view, or fails with why there can be none. */
int screen_choose(const struct view_ops **ops);

#endif /* STKCTL_VIEW_SCREEN_SCREEN_H */
