/* SPDX-License-Identifier: GPL-2.0 */
/* Checks of netlink attributes that a policy cannot express. */
#ifndef STK_CORE_ATTR_H
#define STK_CORE_ATTR_H

#include <net/netlink.h>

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

#endif /* STK_CORE_ATTR_H */
