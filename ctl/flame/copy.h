/* SPDX-License-Identifier: GPL-2.0 */
/* Makes one profile from the stacks of another. */
#ifndef STKCTL_FLAME_COPY_H
#define STKCTL_FLAME_COPY_H

#include "flame/profile.h"
#include "record/meaning.h"

/*
 * Adds the stacks of @from in the unit of @meaning. Those that come to 0 are kept
 * only for a difference, in which they must not look absent.
 */
int profile_add_scaled(struct profile *to, const struct profile *from,
		       const struct meaning *meaning);

/*
 * Fills the empty @to with each stack upside down, and the unit. A phase goes
 * to the root, where it still colours all that was in it.
 */
void profile_reverse(struct profile *to, const struct profile *from);

#endif /* STKCTL_FLAME_COPY_H */
