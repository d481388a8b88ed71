/* SPDX-License-Identifier: GPL-2.0 */
/* What the allocators of util.h advise when memory runs out. */
#ifndef STKCTL_UTIL_ALLOC_H
#define STKCTL_UTIL_ALLOC_H

/* Replaces the advice that suits a capture. @cure must last. */
void alloc_set_cure(const char *cure);

#endif /* STKCTL_UTIL_ALLOC_H */
