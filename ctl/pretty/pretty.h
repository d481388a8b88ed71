/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a tracepoint's record as the kernel would, with libtraceevent. Not in the thin build. */
#ifndef STKCTL_PRETTY_PRETTY_H
#define STKCTL_PRETTY_PRETTY_H

#include "symbol/symtab.h"

struct pretty;

/* NULL if the format is not understood. @strings is the text of printk_formats. Forks. */
struct pretty *pretty_create(const char *format, const char *strings,
			     unsigned int word_bits);
/* The same without the trial in a child, for a caller that can survive SIGFPE and SIGSEGV. */
struct pretty *pretty_parse(const char *format, const char *strings,
			    unsigned int word_bits);
/* Takes NULL. */
void pretty_free(struct pretty *pretty);

/* The text lasts until the next call. NULL if the library can't print @raw, or not safely. */
const char *pretty_print(struct pretty *pretty, const struct stk_raw *raw,
			 struct symtab *symbols, u32 epoch);

#endif /* STKCTL_PRETTY_PRETTY_H */
