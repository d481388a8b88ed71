/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. include/uapi/stk/netlink.h is its reference. */
#ifndef STK_CONTROL_NETLINK_H
#define STK_CONTROL_NETLINK_H

#include <net/netlink.h>

int stk_netlink_init(void);
void stk_netlink_exit(void);

/* The number of entries in an array attribute, or -EINVAL. */
static inline int stk_attr_count(const struct nlattr *attr, size_t entry_size,
				 unsigned int max,
				 struct netlink_ext_ack *extack)
{
	size_t len = attr ? nla_len(attr) : 0;

	if (!len || len % entry_size || len / entry_size > max) {
		NL_SET_ERR_MSG_ATTR(
			extack, attr,
			"an array is empty, too long, or ends inside an entry");
		return -EINVAL;
	}
	return len / entry_size;
}

#endif /* STK_CONTROL_NETLINK_H */
