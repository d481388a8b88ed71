/* SPDX-License-Identifier: GPL-2.0 */
/* Fields that have words around them in text, and stand alone in JSON. */
#ifndef STKCTL_VIEW_PHRASE_H
#define STKCTL_VIEW_PHRASE_H

#include "print/print.h"

static inline void print_uint_in(struct printer *out, const char *before,
				 const char *key, u64 value, const char *after)
{
	print_text(out, before);
	print_uint(out, key, value, 0);
	print_text(out, after);
}

static inline void print_string_in(struct printer *out, const char *before,
				   const char *key, const char *value,
				   const char *after)
{
	print_text(out, before);
	print_string(out, key, value, 0);
	print_text(out, after);
}

/* If @set, prints @text or the flag @key. */
static inline void print_remark(struct printer *out, const char *text,
				const char *key, bool set)
{
	if (set)
		print_text(out, text);
	json_flag(out, key, set);
}

/* Ends the line of text or of JSON. */
static inline void print_end(struct printer *out)
{
	print_text(out, "\n");
	json_end(out);
}

#endif /* STKCTL_VIEW_PHRASE_H */
