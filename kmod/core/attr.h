/* SPDX-License-Identifier: GPL-2.0 */
/* Reading netlink attributes, the checks that a policy cannot express, and refusals. */
#ifndef STK_CORE_ATTR_H
#define STK_CORE_ATTR_H

#include <net/netlink.h>

/* Both give @err, and leave the literal @message for the sender. The second names an attribute. */
#define stk_refuse(extack, err, message)         \
	({                                       \
		NL_SET_ERR_MSG(extack, message); \
		(err);                           \
	})
#define stk_refuse_attr(extack, err, attr, message)         \
	({                                                  \
		NL_SET_ERR_MSG_ATTR(extack, attr, message); \
		(err);                                      \
	})

static inline u32 stk_attr_u32(const struct nlattr *attr, u32 absent)
{
	return attr ? nla_get_u32(attr) : absent;
}

static inline u64 stk_attr_u64(const struct nlattr *attr, u64 absent)
{
	return attr ? nla_get_u64(attr) : absent;
}

/* The number of entries in an array attribute, or -EINVAL. */
static inline int stk_attr_count(const struct nlattr *attr, size_t entry_size,
				 unsigned int max,
				 struct netlink_ext_ack *extack)
{
	size_t len = attr ? nla_len(attr) : 0;

	if (!len || len % entry_size || len / entry_size > max)
		return stk_refuse_attr(
			extack, -EINVAL, attr,
			"an array is empty, too long, or ends inside an entry");
	return len / entry_size;
}

/* What is needed where STK_WITHOUT has left a part out. */
#define STK_BUILD_WITH(part) "a build of stk.ko whose STK_WITHOUT lacks " part

#endif /* STK_CORE_ATTR_H */
