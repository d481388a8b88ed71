/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a tracepoint's record as the kernel would, with libtraceevent. Not in the thin build. */
#ifndef STKCTL_PRINT_TP_FORMAT_H
#define STKCTL_PRINT_TP_FORMAT_H

#include "record/symtab.h"

struct tp_format;

/* NULL if the format is not understood. @strings is the text of printk_formats. Forks. */
struct tp_format *tp_format_create(const char *format, const char *strings,
				   unsigned int word_bits);
/* The same without the trial in a child, for a caller that can survive SIGFPE and SIGSEGV. */
struct tp_format *tp_format_parse(const char *format, const char *strings,
				  unsigned int word_bits);
/* Takes NULL. */
void tp_format_free(struct tp_format *tp_format);

/* The text lasts until the next call. NULL if the library can't print @raw, or not safely. */
const char *tp_format_print(struct tp_format *tp_format,
			    const struct stk_raw *raw, struct symtab *symbols,
			    u32 epoch);

#endif /* STKCTL_PRINT_TP_FORMAT_H */
