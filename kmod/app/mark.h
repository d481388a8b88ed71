/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a note into each capture that takes them. */
#ifndef STK_APP_MARK_H
#define STK_APP_MARK_H

#include <net/netlink.h>

/* STK_CMD_MARK. May sleep. */
int stk_app_mark(const struct nlattr *text, struct sk_buff *reply,
		 struct netlink_ext_ack *extack);

#endif /* STK_APP_MARK_H */
