// SPDX-License-Identifier: GPL-2.0
/* In place of source/ftrace.c: no function has a site, so all get kprobes. */

#include "source/ftrace.h"

unsigned long stk_ftrace_site(unsigned long function, unsigned long size)
{
	return 0;
}

int stk_ftrace_check_on(void)
{
	return 0;
}

bool stk_ftrace_went_off(void)
{
	return false;
}

int stk_ftrace_arm(struct stk_source *source, unsigned long *sites,
		   unsigned int count, struct netlink_ext_ack *extack)
{
	return -EOPNOTSUPP;
}

int stk_ftrace_narrow(struct stk_ftrace *ftrace, unsigned long *sites,
		      unsigned int count)
{
	return -EOPNOTSUPP;
}

void stk_ftrace_refresh(struct stk_ftrace *ftrace, bool has_unsafe)
{
}

void stk_ftrace_drop(struct stk_ftrace **list, unsigned long start,
		     unsigned long size)
{
}

bool stk_ftrace_disarm(struct stk_ftrace *ftrace)
{
	return true;
}
