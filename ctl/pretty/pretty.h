/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a tracepoint's record as the kernel would, with libtraceevent. Not in the thin build. */
#ifndef STKCTL_PRETTY_PRETTY_H
#define STKCTL_PRETTY_PRETTY_H

#include "symbol/symtab.h"

struct pretty;

/* NULL if the format is not understood. @strings is the text of printk_formats. */
struct pretty *pretty_create(const char *format, const char *strings,
			     unsigned int word_bits);
/* Takes NULL. */
void pretty_free(struct pretty *pretty);

/* Every field must lie inside @raw. The text lasts until the next call; NULL if there is none. */
const char *pretty_print(struct pretty *pretty, const struct stk_raw *raw,
			 struct symtab *symbols, u32 epoch);

#endif /* STKCTL_PRETTY_PRETTY_H */
