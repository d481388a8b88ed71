/* SPDX-License-Identifier: GPL-2.0 */
/* The view that makes a profile of any stream, for a flame graph. */
#ifndef STKCTL_VIEW_FLAME_H
#define STKCTL_VIEW_FLAME_H

#include "flame/picture.h"
#include "record/stream.h"

/*
 * Once the stream is finished, draws it as @picture. If that is NULL, adds it to @profile,
 * whose unit is the caller's job.
 */
struct consumer *flame_view_create(const struct settings *settings,
				   bool merging, struct picture *picture,
				   struct profile *profile);

#endif /* STKCTL_VIEW_FLAME_H */
