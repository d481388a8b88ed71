/* SPDX-License-Identifier: GPL-2.0 */
/* Reads numbers as users write them. Each parse_*() takes a whole string or fails. */
#ifndef STKCTL_UTIL_PARSE_H
#define STKCTL_UTIL_PARSE_H

#include <string.h>

#include "util/util.h"

/* Decimal, or hexadecimal after "0x"; no sign and no spaces. */
bool parse_number(const char *text, u64 *value);

/* A decimal number that may have a fraction, times @scale. */
bool parse_fraction(const char *text, u64 scale, u64 *value);

/* Seconds, or a number with ns, us, ms, s, m or h; may have a fraction. */
bool parse_time(const char *text, u64 *ns);

/* Bytes, or a number with K, M or G; may have a fraction. */
bool parse_size(const char *text, u64 *bytes);

/* @prefixes end with NULL. */
static inline bool begins_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && strncmp(text, *prefixes, strlen(*prefixes)))
		prefixes++;
	return *prefixes;
}

#endif /* STKCTL_UTIL_PARSE_H */
