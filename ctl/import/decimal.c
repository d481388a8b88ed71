// SPDX-License-Identifier: GPL-2.0
/* Puts each digit of a number at its place. */
#include <stdlib.h>

#include "import/decimal.h"
#include "import/scan.h"
#include "util/error.h"

#define DECIMALS 9
#define MAX_EXPONENT_DIGITS 3

/* Returns false on overflow. @place is 0 for the units, -1 for the tenths. */
static bool add_digit(struct decimal *value, unsigned int digit, long place)
{
	if (place >= 0)
		return !__builtin_mul_overflow(value->whole, 10,
					       &value->whole) &&
		       !__builtin_add_overflow(value->whole, digit,
					       &value->whole);
	if (place >= -DECIMALS) {
		value->billionths = 10 * value->billionths + digit;
		return true;
	}
	value->billionths += place == -DECIMALS - 1 && digit >= 5;
	value->is_rounded |= !!digit;
	return true;
}

int decimal_parse(const char *text, struct decimal *value)
{
	char *at = (char *)text, *end;
	long place = skip_all(&at, DIGITS), last = 0;
	size_t nr_digits = place;

	if (skip(&at, ".")) {
		nr_digits += skip_all(&at, DIGITS);
		last = -DECIMALS;
	}
	end = at;
	if (*at && strchr("eE", *at) &&
	    strlen(at) <= strlen("e+") + MAX_EXPONENT_DIGITS) {
		place += strtol(end + 1, &at, 10);
		at = at == end + 1 ? end : at;
		last = -DECIMALS;
	}
	if (!nr_digits || *at)
		return fail(
			"'%.40s' is no count; write it as 1200 or 1.5, with no sign or separator",
			text);

	*value = (struct decimal){};
	for (at = (char *)text; at < end || place > last;) {
		if (at < end && *at == '.')
			at++;
		else if (!add_digit(value, at < end ? *at++ - '0' : 0, --place))
			return fail(
				"%.40s is more than 64 bits hold; use a larger unit",
				text);
	}
	return 0;
}
