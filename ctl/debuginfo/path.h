/* SPDX-License-Identifier: GPL-2.0 */
/* Follows members and elements from a variable to a value. */
#ifndef STKCTL_DEBUGINFO_PATH_H
#define STKCTL_DEBUGINFO_PATH_H

#include "debuginfo/image.h"

/* The length of the name that @text begins with. */
size_t path_name_length(const char *text);

/* Fills in @value for @path, which begins with a name for @variable. */
int path_follow(struct image *image, const struct variable *variable,
		const char *path, struct value *value);

/* The same for the members of @cast, from a value of @type that is in A. */
int path_follow_cast(struct image *image, const struct type *type,
		     const struct cast *cast, struct value *value);

/*
 * Appends the cure for a wrong name: those of @names (const char *) that are near
 * the @length bytes of @wanted, or else the first few.
 */
void path_suggest(const struct buf *names, const char *wanted, size_t length,
		  struct buf *cure);

#endif /* STKCTL_DEBUGINFO_PATH_H */
