/* SPDX-License-Identifier: GPL-2.0 */
/* Helps with a function name that the kernel does not have. */
#ifndef STKCTL_SYMBOL_SUGGEST_H
#define STKCTL_SYMBOL_SUGGEST_H

#include "symbol/match.h"

/* Fails, with the names in the kallsyms file @path that are nearest. */
int suggest_names(const char *path, const struct target *target);

/* Whether one who wrote @wanted may have meant @name. */
bool suggest_is_near(const char *wanted, const char *name);

#endif /* STKCTL_SYMBOL_SUGGEST_H */
