/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions that run once for each call of a function. */
#ifndef STKCTL_TARGET_USER_ENTRY_H
#define STKCTL_TARGET_USER_ENTRY_H

#include "target/user/binary.h"

/*
 * Moves *@address from a function's start to where a breakpoint belongs, before the stack or
 * an argument changes. Returns why there is no such place, or NULL.
 */
const char *entry_find(struct binary *binary, u64 *address);

/*
 * Appends the u64 address of each version that the indirect function at @resolver can pick.
 * Appends none unless they can all be told.
 */
void entry_find_versions(struct binary *binary, u64 resolver,
			 struct buf *versions);

#endif /* STKCTL_TARGET_USER_ENTRY_H */
