// SPDX-License-Identifier: GPL-2.0
/* Choices that $SEED repeats. */
#include "dice.h"

long setting(const char *name, long usual)
{
	const char *text = getenv(name);

	return text ? (long)strtoul(text, NULL, 10) : usual;
}

/* Not random(), of which the harness and the libraries could take some. */
static uint32_t roll_half(void)
{
	static unsigned short state[3];
	static bool is_seeded;

	if (!is_seeded) {
		uint32_t seed = setting("SEED", 1);

		memcpy(state + 1, &seed, sizeof(seed));
		is_seeded = true;
	}
	return jrand48(state);
}

uint64_t roll_word(void)
{
	uint64_t high = roll_half();

	return high << 32 | roll_half();
}

unsigned int roll(unsigned int sides)
{
	return (uint64_t)roll_half() * sides >> 32;
}

void scribble(void *memory, size_t size)
{
	for (char *byte = memory; size--; byte++)
		*byte = roll(256);
}
