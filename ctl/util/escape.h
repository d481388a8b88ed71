/* SPDX-License-Identifier: GPL-2.0 */
/* Makes names from the traced system safe to print. */
#ifndef STKCTL_UTIL_ESCAPE_H
#define STKCTL_UTIL_ESCAPE_H

#include "util/buf.h"

enum escape_style {
	ESCAPE_TEXT, /* control characters and invalid UTF-8 become \xNN */
	ESCAPE_FOLDED, /* so does ';' */
	ESCAPE_JSON, /* the inside of a JSON string */
};

void escape(struct buf *out, const char *name, enum escape_style style);

#endif /* STKCTL_UTIL_ESCAPE_H */
