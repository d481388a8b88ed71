/* SPDX-License-Identifier: GPL-2.0 */
/* Function entry through ftrace. All of these may sleep. */
#ifndef STK_SOURCE_FTRACE_H
#define STK_SOURCE_FTRACE_H

#include <linux/ftrace.h>

#include "capture.h"

struct stk_ftrace;

/* The function's ftrace site, or 0 if it has none. */
unsigned long stk_ftrace_site(unsigned long function);

/* Hooks @sites for @capture. With NULL, hooks all that a tree may time. */
int stk_ftrace_arm(struct stk_ftrace **result, struct stk_capture *capture,
		   unsigned long *sites, unsigned int count,
		   struct netlink_ext_ack *extack);
/* Takes a site out of those that were given. Not the last: none means all. */
void stk_ftrace_drop(struct stk_ftrace *ftrace, unsigned long site);
/* Takes NULL. Afterwards the handler is no longer running anywhere. */
void stk_ftrace_disarm(struct stk_ftrace *ftrace);

/* Calls @handler, with @data in its ops' private, from one call of stk_dummy(). */
int stk_ftrace_try(ftrace_func_t handler, void *data, long value, long *result);

#endif /* STK_SOURCE_FTRACE_H */
