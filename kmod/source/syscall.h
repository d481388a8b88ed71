/* SPDX-License-Identifier: GPL-2.0 */
/* The events of system calls, without perf. All may sleep, and need @capture->lock. */
#ifndef STK_SOURCE_SYSCALL_H
#define STK_SOURCE_SYSCALL_H

#include "capture/capture.h"

#if defined(CONFIG_FTRACE_SYSCALLS) && defined(HAVE_TRACE_GET_EVENT_FILE)
#define STK_HAS_SYSCALLS 1

int stk_syscall_add(struct stk_source *source,
		    const struct stk_counter *request, struct nlattr **attrs,
		    struct netlink_ext_ack *extack);
int stk_syscalls_arm(struct stk_capture *capture);
void stk_syscalls_remove(struct stk_capture *capture);
#else
static inline int stk_syscall_add(struct stk_source *source,
				  const struct stk_counter *request,
				  struct nlattr **attrs,
				  struct netlink_ext_ack *extack)
{
	return -EOPNOTSUPP;
}

static inline int stk_syscalls_arm(struct stk_capture *capture)
{
	return 0;
}

static inline void stk_syscalls_remove(struct stk_capture *capture)
{
}
#endif

#endif /* STK_SOURCE_SYSCALL_H */
