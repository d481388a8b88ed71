/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files that hold a program's allocator, and knows its functions. */
#ifndef STKCTL_TARGET_USER_ALLOCATOR_H
#define STKCTL_TARGET_USER_ALLOCATOR_H

#include "target/target.h"

struct allocator_search {
	const struct buf *pids; /* u32 */
	const char *program; /* that is about to be run; or NULL */
	/* The user's own list of FILE[:PREFIX], with commas; or "". */
	const char *named;
	bool wants_frees;
};

/* Appends a struct target for each file. None is an error. */
int allocator_find(struct buf *targets, const struct allocator_search *search);

/* The kind of hook for the function of this @symbol, or 0. Leaves its name in @name. */
enum stk_hook_kind allocator_role(const struct target *target,
				  const char *symbol, struct buf *name);

/* Whether it is a function that one allocator takes over from another, as malloc() is. */
bool allocator_is_standard(const char *symbol);

#endif /* STKCTL_TARGET_USER_ALLOCATOR_H */
