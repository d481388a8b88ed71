/* SPDX-License-Identifier: GPL-2.0 */
/* Wildcards. The kernel's own glob_match() is optional. */
#ifndef STK_GLOB_H
#define STK_GLOB_H

#include <linux/types.h>

/* With *, ?, [a-z], [!a-z] and \. Any context; at most the product of the lengths. */
bool stk_glob(const char *pattern, const char *text);

#endif /* STK_GLOB_H */
