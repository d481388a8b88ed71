/* SPDX-License-Identifier: GPL-2.0 */
/* Draws a profile as a flame graph: one file, which needs no other. */
#ifndef STKCTL_FLAME_PICTURE_H
#define STKCTL_FLAME_PICTURE_H

#include "flame/profile.h"
#include "util/output.h"

/* Zeroed, it is a plain SVG on stdout. */
struct picture {
	struct output file;
	bool is_html;
	bool reverse; /* innermost frames at the root */
	bool icicle; /* the root at the top */
};

/* Opens @path, whose extension picks the format. "-" is stdout. */
int picture_open(struct picture *picture, const char *path);

int picture_write(struct picture *picture, const struct profile *profile);

#endif /* STKCTL_FLAME_PICTURE_H */
