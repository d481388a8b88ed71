/* SPDX-License-Identifier: GPL-2.0 */
/* What lockdown and kptr_restrict forbid. All of these may sleep. */
#ifndef STK_CONTROL_LOCKDOWN_H
#define STK_CONTROL_LOCKDOWN_H

#include <net/netlink.h>
#include <stk/netlink.h>

struct file;
struct stk_lockdown_poll;

/* An error if the calling process may not see into the kernel. */
int stk_lockdown_check(void);

/* An error if it may not have the answer to @cmd. */
int stk_lockdown_permit(enum stk_cmd cmd, struct netlink_ext_ack *extack);

/* Between these two, lockdown stops the capture of @file. */
void stk_lockdown_poll_start(struct stk_lockdown_poll *poll, struct file *file);
void stk_lockdown_poll_stop(struct stk_lockdown_poll *poll);

#endif /* STK_CONTROL_LOCKDOWN_H */
