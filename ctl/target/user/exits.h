/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions by which a function ends. */
#ifndef STKCTL_TARGET_USER_EXITS_H
#define STKCTL_TARGET_USER_EXITS_H

#include "target/user/binary.h"

/*
 * Appends a struct stk_hook for each exit of the function at @address. With @is_shared,
 * other functions jump into it. Returns why they can't be told for sure, or NULL.
 */
const char *exits_find(struct binary *binary, u64 address, bool is_shared,
		       struct buf *hooks);

#endif /* STKCTL_TARGET_USER_EXITS_H */
