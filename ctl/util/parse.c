// SPDX-License-Identifier: GPL-2.0
/* Reads numbers, times and sizes, exactly and without overflow. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/parse.h"

#define DIGITS "0123456789"

struct unit {
	const char *name;
	u64 scale;
};

bool parse_number(const char *text, u64 *value)
{
	bool hex = !strncasecmp(text, "0x", 2);
	char *end;

	if (!isdigit((u8)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, hex ? 16 : 10);
	return !errno && !*end;
}

static bool parse_scaled(const char *text, const struct unit *unit, u64 *value)
{
	size_t whole = strspn(text, DIGITS);
	const char *fraction = text + whole + (text[whole] == '.');
	size_t decimals = strspn(fraction, DIGITS);
	u64 part = 0;

	while (unit->name && strcasecmp(unit->name, fraction + decimals))
		unit++;
	if (!unit->name || whole + decimals == 0)
		return false;

	errno = 0;
	*value = whole ? strtoull(text, NULL, 10) : 0;
	while (decimals)
		part = (part + (fraction[--decimals] - '0') * unit->scale) / 10;
	/* Stay below 2^63, so that a time can be added to the clock. */
	if (errno || *value > (INT64_MAX - part) / unit->scale)
		return false;
	*value = *value * unit->scale + part;
	return true;
}

bool parse_fraction(const char *text, u64 scale, u64 *value)
{
	const struct unit units[] = { { "", scale }, {} };

	return parse_scaled(text, units, value);
}

bool parse_time(const char *text, u64 *ns)
{
	static const struct unit units[] = { { "ns", 1 },
					     { "us", NSEC_PER_USEC },
					     { "ms", NSEC_PER_MSEC },
					     { "s", NSEC_PER_SEC },
					     { "", NSEC_PER_SEC },
					     { "m", 60 * NSEC_PER_SEC },
					     { "h", 3600 * NSEC_PER_SEC },
					     {} };

	return parse_scaled(text, units, ns);
}

bool parse_size(const char *text, u64 *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	    { "K", 1 << 10 },
		{ "KiB", 1 << 10 }, { "M", 1 << 20 },
		{ "MiB", 1 << 20 }, { "G", 1 << 30 },
		{ "GiB", 1 << 30 }, {}
	};

	return parse_scaled(text, units, bytes);
}
