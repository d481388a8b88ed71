/* SPDX-License-Identifier: GPL-2.0 */
/* What each colour of the picture means. model.js picks them by the same rules. */
#ifndef STKCTL_FLAME_COLOUR_H
#define STKCTL_FLAME_COLOUR_H

#include "flame/profile.h"

#define NR_SHADES 3 /* of a phase: user or unknown, kernel, JIT */
#define NR_STEPS 5 /* of a change; the last is a stack on one side only */

/* The kinds that are no phase come first, under their own numbers. */
enum {
	COLOUR_PHASES = KIND_RUNNING,
	COLOUR_NARROW = COLOUR_PHASES + 3 * NR_SHADES,
	COLOUR_SAME,
	COLOUR_GREW,
	COLOUR_SHRANK = COLOUR_GREW + NR_STEPS,
	NR_COLOURS = COLOUR_SHRANK + NR_STEPS
};

struct colour {
	u32 rgb;
	char label[28];
};

extern const struct colour colours[NR_COLOURS];

/* The phase of a frame: its parent's, or else its own, or else KIND_UNKNOWN. */
static inline enum frame_kind phase_above(enum frame_kind phase,
					  enum frame_kind kind)
{
	return phase ?: (kind >= KIND_RUNNING ? kind : KIND_UNKNOWN);
}

static inline unsigned int colour_of_kind(enum frame_kind kind,
					  enum frame_kind phase)
{
	if (!phase)
		return kind;
	return COLOUR_PHASES + (phase - KIND_RUNNING) * NR_SHADES +
	       (kind == KIND_KERNEL) + 2 * (kind == KIND_JIT);
}

/* @sides are those that have the frame, whatever its values. */
unsigned int colour_of_change(double before, double after, unsigned int sides);

/* A bit for each colour that some view of @profile may have. */
u32 colours_in(const struct profile *profile);

#endif /* STKCTL_FLAME_COLOUR_H */
