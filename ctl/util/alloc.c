// SPDX-License-Identifier: GPL-2.0
/* Allocators that do not return failure. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

static const char *advice = "use a filter or a smaller --buffer";

void alloc_set_cure(const char *cure)
{
	advice = cure;
}

static void *checked(void *memory)
{
	if (memory)
		return memory;
	/* notice() allocates. */
	fprintf(stderr, "stkctl: out of memory; %s\n", advice);
	exit(EXIT_FAILURE);
}

void *xzalloc(size_t size)
{
	return checked(calloc(1, size ? size : 1));
}

void *xrealloc(void *old, size_t size)
{
	return checked(realloc(old, size ? size : 1));
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}
