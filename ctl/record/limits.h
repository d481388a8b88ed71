/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How large the things in a stream may be. Views go over most of them again for each event,
 * so a small file could otherwise take any time or memory. docs/input.md lists them.
 */
#ifndef STKCTL_RECORD_LIMITS_H
#define STKCTL_RECORD_LIMITS_H

#include "record/record.h"

#define MAX_SETTINGS 1024
#define MAX_SETTINGS_SIZE (1 << 20)
#define MAX_KERNEL_NAME 1024 /* twice the kernel's own limit */
#define MAX_USER_NAME (64 << 10) /* or a path */
#define MAX_SOURCE_SIZE (256 << 10)
#define MAX_IMAGE_SIZE (1 << 20)

/* No module makes an event that is near one of these, so beyond them it is malformed. */
#define MAX_PARTS 256
#define MAX_TEXT_PART (8 << 10)
#define MAX_RETURNS 1024

/* For record_check(): fails if a record, which must be well-formed, is over one of these. */
int limits_check(const struct stk_header *record);

#endif /* STKCTL_RECORD_LIMITS_H */
