/* SPDX-License-Identifier: GPL-2.0 */
/* Choices that $SEED repeats. */
#ifndef GUEST_DICE_H
#define GUEST_DICE_H

#include "base.h"

/* A number from the environment, or else @usual. */
long setting(const char *name, long usual);

uint64_t roll_word(void);
/* From 0 to @sides - 1. */
unsigned int roll(unsigned int sides);
#define one_in(n) (!roll(n))
#define PICK(array) ((array)[roll(COUNT_OF(array))])

void scribble(void *memory, size_t size);

#endif /* GUEST_DICE_H */
