/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the kernel's error codes. */
#ifndef STKCTL_UTIL_ERRNO_NAME_H
#define STKCTL_UTIL_ERRNO_NAME_H

#define MAX_ERRNO 4095

/* Returns NULL for a code that has no name. */
const char *errno_name(unsigned int code);
const char *errno_name_of_mips(unsigned int code);

/* On the running machine. 0 for a name that is none of these. */
unsigned int errno_of_name(const char *name);

#endif /* STKCTL_UTIL_ERRNO_NAME_H */
