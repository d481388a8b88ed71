/* SPDX-License-Identifier: GPL-2.0 */
/* Functions that must not be hooked, beyond those the kernel itself refuses. */
#ifndef STK_SOURCE_SAFETY_H
#define STK_SOURCE_SAFETY_H

#include <linux/types.h>

/* ftrace patterns, NULL-terminated: hooks must not run in these at all. */
extern const char *const stk_safety_never_children[];

/* Padding, a cold part or a thunk: text that nothing calls and returns from. */
bool stk_safety_not_function(const char *name);
bool stk_safety_forbids_hook(const char *name);
bool stk_safety_forbids_stack(const char *name);
bool stk_safety_forbids_child(const char *name);
bool stk_safety_forbids_return(const char *name);
bool stk_safety_forbids_kprobe(const char *name);
/* For a kretprobe on a function that nobody has named. */
bool stk_safety_forbids_unasked(const char *name);

#endif /* STK_SOURCE_SAFETY_H */
