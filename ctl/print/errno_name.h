/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the kernel's error codes. */
#ifndef STKCTL_PRINT_ERRNO_NAME_H
#define STKCTL_PRINT_ERRNO_NAME_H

/* Returns NULL for a code that has no name. */
const char *errno_name(unsigned int code);
const char *errno_name_of_mips(unsigned int code);

#endif /* STKCTL_PRINT_ERRNO_NAME_H */
