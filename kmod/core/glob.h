/* SPDX-License-Identifier: GPL-2.0 */
/* Wildcards. The kernel's own glob_match() is optional. */
#ifndef STK_CORE_GLOB_H
#define STK_CORE_GLOB_H

#include <linux/types.h>

/* With *, ?, [a-z], [!a-z] and \. Any context. */
bool stk_glob(const char *pattern, const char *text);
/* The steps that it can take for each byte of the text, within a small factor. */
size_t stk_glob_cost(const char *pattern);

#endif /* STK_CORE_GLOB_H */
