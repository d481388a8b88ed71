// SPDX-License-Identifier: GPL-2.0
/* Answers questions about variables and lines. */
#include "debug/debug.h"
#include "util/error.h"

int debug_value(struct debug *debug, const struct spot *spot, const char *path,
		struct value *value)
{
	return fail("names such as '%s' are not supported yet; use $argN",
		    path);
}

int debug_find_line(struct debug *debug, struct target *target)
{
	return fail("targets such as '%s' are not supported yet", target->text);
}

void debug_free(struct debug *debug)
{
}
