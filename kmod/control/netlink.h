/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. include/uapi/stk/netlink.h is its reference. */
#ifndef STK_CONTROL_NETLINK_H
#define STK_CONTROL_NETLINK_H

int stk_netlink_init(void);
void stk_netlink_exit(void);

#endif /* STK_CONTROL_NETLINK_H */
