/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a value exactly, where a double would lose the low digits of a count. */
#ifndef STKCTL_IMPORT_DECIMAL_H
#define STKCTL_IMPORT_DECIMAL_H

#include "util/util.h"

struct decimal {
	u64 whole;
	u32 billionths;
	bool is_rounded; /* it had more decimals */
};

/* Reads all of @text: "12", "1.5", or as awk prints a large sum, "1.5e+09". */
int decimal_parse(const char *text, struct decimal *value);

#endif /* STKCTL_IMPORT_DECIMAL_H */
