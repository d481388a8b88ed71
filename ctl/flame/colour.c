// SPDX-License-Identifier: GPL-2.0
/* The palette. All of it is light enough for black text. */

#include "flame/colour.h"

/* In a double, 100 * 1.1 is more than 110. */
#define SLACK 1e-12

const struct colour colours[NR_COLOURS] = {
	[KIND_UNKNOWN] = { 0xf7c667, "function" },
	[KIND_TASK] = { 0xc5cad3, "task" },
	[KIND_KERNEL] = { 0xf5964a, "kernel" },
	[KIND_USER] = { 0x86bdea, "user" },
	[KIND_JIT] = { 0x86d191, "JIT" },
	[KIND_NOTE] = { 0xdccdea, "note" },
	[COLOUR_PHASES] = { 0xfaa78f, "running" },
	{ 0xee6c50, "running, kernel" },
	{ 0xfdd0c2, "running, JIT" },
	{ 0xf8e283, "waiting for a CPU" },
	{ 0xe0b52c, "waiting, kernel" },
	{ 0xfcf2c4, "waiting, JIT" },
	{ 0xabd0f2, "asleep" },
	{ 0x659edf, "asleep, kernel" },
	{ 0xd6e8f9, "asleep, JIT" },
	[COLOUR_NARROW] = { 0xe9ebee, "too narrow" },
	[COLOUR_SAME] = { 0xd9dbdf, "same" },
	[COLOUR_GREW] = { 0xfbdcd3, "grew 2%" },
	{ 0xf9bba9, "10%" },
	{ 0xf4957d, "30%" },
	{ 0xec6a52, "to double" },
	{ 0xf9b233, "only after" },
	[COLOUR_SHRANK] = { 0xd8e7f7, "shrank 2%" },
	{ 0xb3d2f1, "10%" },
	{ 0x8ab8e8, "30%" },
	{ 0x5f9bdd, "to half" },
	{ 0x5cc9b0, "only before" },
};

unsigned int colour_of_change(double before, double after, unsigned int sides)
{
	static const double grew[] = { 1.02, 1.1, 1.3, 2 };
	static const double shrank[] = { 0.98, 0.9, 0.7, 0.5 };
	unsigned int i, steps = 0;

	if (sides == SIDE_AFTER)
		return COLOUR_GREW + NR_STEPS - 1;
	if (sides == SIDE_BEFORE)
		return COLOUR_SHRANK + NR_STEPS - 1;
	for (i = 0; i < ARRAY_SIZE(grew); i++)
		steps += after >= before * (grew[i] - SLACK) ||
			 after <= before * (shrank[i] + SLACK);
	if (!steps || before == after)
		return COLOUR_SAME;
	return (after > before ? COLOUR_GREW : COLOUR_SHRANK) + steps - 1;
}

u32 colours_in(const struct profile *profile)
{
	u32 used = 0, node;
	u8 *phases __free(pointer) = NULL;

	if (profile->is_diff)
		return (1U << NR_COLOURS) - (1U << COLOUR_SAME);
	phases = xzalloc(profile_size(profile) + 1);
	for (node = 1; node < profile_size(profile); node++) {
		const struct profile_node *at = profile_at(profile, node);

		phases[node] = phase_above(phases[at->parent], at->kind);
		used |= 1U << colour_of_kind(at->kind, phases[node]);
	}
	return used;
}
