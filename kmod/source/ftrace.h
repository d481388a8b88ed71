/* SPDX-License-Identifier: GPL-2.0 */
/* Function entry through ftrace. All of these may sleep. */
#ifndef STK_SOURCE_FTRACE_H
#define STK_SOURCE_FTRACE_H

#include <linux/ftrace.h>

#include "arch/trampoline.h"
#include "capture/capture.h"

struct stk_ftrace;

/* The function's ftrace site, or 0 if it has none. */
unsigned long stk_ftrace_site(unsigned long function, unsigned long size);
/* The same, for a function of source/dummy.h. */
#define stk_ftrace_own_site(function) \
	stk_ftrace_site((unsigned long)(function), ULONG_MAX)

/* -EBUSY if ftrace is off, and a hook that came now would not be refused. */
int stk_ftrace_check_on(void);
/* The same question, while a capture of trees has hooks on ftrace. It changes nothing. */
bool stk_ftrace_went_off(void);
#define STK_FTRACE_IS_OFF \
	"ftrace is switched off; run sysctl kernel.ftrace_enabled=1"

/* Hooks @sites, and adds that to @source->ftrace. With NULL, hooks all that a tree may time. */
int stk_ftrace_arm(struct stk_source *source, unsigned long *sites,
		   unsigned int count, struct netlink_ext_ack *extack);
/*
 * One capture at a time that hooks all has stk's own trampoline, from its arming until no task can
 * be in there. This is its span.
 */
extern void *stk_ftrace_trampoline_user;
#define stk_ftrace_has_trampoline(spans) \
	(STK_HAS_TRAMPOLINE && READ_ONCE(stk_ftrace_trampoline_user) == (spans))

/*
 * For one that hooks all. Unless STK_FTRACE_SETS_MANY, every site is unhooked
 * first, and then they come back in order.
 */
int stk_ftrace_narrow(struct stk_ftrace *ftrace, unsigned long *sites,
		      unsigned int count);
/* Hooks or unhooks the functions that a tree's cost is measured on. Not for one that hooks all. */
int stk_ftrace_hook_own(struct stk_ftrace *ftrace, bool on);
/* For one that hooks all, when a module has come; maybe with what no tree may time. */
void stk_ftrace_refresh(struct stk_ftrace *ftrace, bool has_unsafe);
/* Takes a range of text out of the sites that were given. */
void stk_ftrace_drop(struct stk_ftrace **list, unsigned long start,
		     unsigned long size);
/*
 * Takes NULL. Afterwards nothing is hooked, but a task may be left in the handler: free what that
 * reads through stk_hog_follow(). An ftrace that has shut itself down unhooks nothing: after
 * false, it must never be freed.
 */
bool stk_ftrace_disarm(struct stk_ftrace *ftrace);

/* Calls @handler inside the guard, with @data, from one call of stk_dummy(). */
int stk_ftrace_try(void (*handler)(const struct stk_origin *origin, void *data),
		   void *data, long value, long *result);

#endif /* STK_SOURCE_FTRACE_H */
