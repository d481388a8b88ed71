/* SPDX-License-Identifier: GPL-2.0 */
/* Tells from a task's stack what it sleeps for, where that has no holder to follow. */
#ifndef STKCTL_VIEW_SLEEPER_H
#define STKCTL_VIEW_SLEEPER_H

#include "view/stack.h"

/* Whether it waits for an flock() or an fcntl() lock. */
bool sleeper_locks_file(const struct stack *stack);

/* " waits for KIND in FUNCTION" and the end of the line; in JSON, "waits_for". */
void sleeper_print(struct printer *out, const struct stack *stack);

#endif /* STKCTL_VIEW_SLEEPER_H */
