/* SPDX-License-Identifier: GPL-2.0 */
/* What the two builds of variables.c share. */
#ifndef SAMPLES_VARIABLES_H
#define SAMPLES_VARIABLES_H

struct hidden;

void keep(const void *pointer, long number);
struct hidden *other_file(void);

#endif /* SAMPLES_VARIABLES_H */
