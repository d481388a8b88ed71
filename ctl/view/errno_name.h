/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the kernel's error codes. */
#ifndef STKCTL_VIEW_ERRNO_NAME_H
#define STKCTL_VIEW_ERRNO_NAME_H

/* Returns NULL for a code that has no name. */
const char *errno_name(unsigned int code);

#endif /* STKCTL_VIEW_ERRNO_NAME_H */
