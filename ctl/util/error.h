/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Errors and notices.
 *
 * A function that fails leaves a message with fail() and returns its result.
 * Callers pass that up, and main() prints the message once.
 */
#ifndef STKCTL_UTIL_ERROR_H
#define STKCTL_UTIL_ERROR_H

#include "util/util.h"

/* The first three are exit statuses, negated. */
enum error {
	ERR_FAILED = -1,
	ERR_USAGE = -2,
	ERR_LOST = -3, /* --strict; no message */
	ERR_DONE =
		-4, /* nothing left to do, as after a closed pipe; no message */
};

/* The arguments may include error_message(), to add context to it. */
__printf(1, 2) void error_set(const char *format, ...);
const char *error_message(void);

#define fail(...) (error_set(__VA_ARGS__), ERR_FAILED)
#define fail_usage(...) (error_set(__VA_ARGS__), ERR_USAGE)

/* Prints one line on stderr, with control characters escaped. */
__printf(1, 2) void notice(const char *format, ...);

/* While a screen is up, keeps the notices back. Letting go prints them. */
void notices_hold(bool hold);

#endif /* STKCTL_UTIL_ERROR_H */
