/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's list of symbols, and what their names tell. */
#ifndef STKCTL_SYMBOL_KSYM_H
#define STKCTL_SYMBOL_KSYM_H

#include <stdlib.h>
#include <string.h>

#include "util/util.h"

#define KALLSYMS_PATH "/proc/kallsyms"

/* A line of /proc/kallsyms. */
struct ksym {
	const char *address; /* as text, since few are ever needed */
	char type;
	const char *name;
	const char *module; /* empty for the kernel itself */
};

static inline u64 ksym_address(const struct ksym *symbol)
{
	u64 address = strtoull(symbol->address, NULL, 16);

#ifdef __arm__
	/* Before Linux 5.0, a Thumb-2 kernel sets this bit in the functions of modules. */
	if (*symbol->module && strchr("tTwW", symbol->type))
		address &= ~1ULL;
#endif
	return address;
}

/*
 * Calls @visit for each line of @path, up to the kernel's symbol @last if that is
 * not NULL. The strings last only for the call.
 */
int kallsyms_scan(const char *path, const char *last,
		  void (*visit)(const struct ksym *symbol, void *context),
		  void *context);

/* The length of @name without the suffixes of clones and parts. */
size_t ksym_stem(const char *name, bool *is_part);

/* Whether one of the @patterns, each a wildcard with or without ":mod:", means this function or its part. */
bool ksym_is_among(const char *patterns, const char *name, const char *module);

/* Returns why @symbol is no function that could be traced, or NULL. */
const char *ksym_rejects(const struct ksym *symbol);

#endif /* STKCTL_SYMBOL_KSYM_H */
