/* SPDX-License-Identifier: GPL-2.0 */
/* The view that makes a profile of any stream, for a flame graph. */
#ifndef STKCTL_VIEW_FLAME_H
#define STKCTL_VIEW_FLAME_H

#include "flame/picture.h"
#include "record/stream.h"

/* Draws the stream as @picture, when it is finished. */
struct sink *flame_view_draw(const struct settings *settings, bool merging,
			     struct picture *picture);

/* Adds the stream to @profile, when it is finished. The unit is the caller's job. */
struct sink *flame_view_collect(const struct settings *settings, bool merging,
				struct profile *profile);

#endif /* STKCTL_VIEW_FLAME_H */
