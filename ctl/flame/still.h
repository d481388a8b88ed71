/* SPDX-License-Identifier: GPL-2.0 */
/* The frames as they show without scripts. With them, page.js draws its own. */
#ifndef STKCTL_FLAME_STILL_H
#define STKCTL_FLAME_STILL_H

#include "flame/canvas.h"
#include "flame/sums.h"

/* In pixels, as in page.js. */
#define PAGE_WIDTH 1200
#define PAGE_MARGIN 12
#define ROW_HEIGHT 17

struct still {
	const struct sums *sums;
	struct buf boxes;
	u32 nr_rows;
	u32 nr_hidden; /* frames that are too narrow or too deep */
};

/* Fills in the counts of the zeroed @still. @sums must have some weight. */
void still_draw(struct still *still, const struct sums *sums,
		struct canvas *canvas, unsigned int top, bool icicle);

static inline const char *unit_of(const struct profile *profile)
{
	return profile->unit ?: "samples";
}

#endif /* STKCTL_FLAME_STILL_H */
