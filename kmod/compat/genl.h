/* SPDX-License-Identifier: GPL-2.0 */
/* Extended acks and strict parsing, on kernels that have neither. */
#ifndef STK_COMPAT_GENL_H
#define STK_COMPAT_GENL_H

#include <net/genetlink.h>

#ifndef HAVE_EXT_ACK
struct netlink_ext_ack {
	const char *_msg;
};

/* RHEL 7 has one that only logs the message. */
#undef NL_SET_ERR_MSG
#define NL_SET_ERR_MSG(extack, message) ((extack)->_msg = (message))
#define NL_SET_ERR_MSG_ATTR(extack, attr, message) \
	NL_SET_ERR_MSG(extack, message)

void stk_netlink_ack(struct sk_buff *request, struct nlmsghdr *header, int err,
		     const struct netlink_ext_ack *extack);
#define netlink_ack stk_netlink_ack
#endif

#ifdef HAVE_GENL_POLICY
#define STK_GENL_POLICY(table) .maxattr = ARRAY_SIZE(table) - 1, .policy = table
#else
/* stk_genl_doit() parses instead. */
#define STK_GENL_POLICY(table) .maxattr = 0

int stk_nla_parse(struct nlattr **tb, int max, const struct nlattr *head,
		  int len, const struct nla_policy *policy,
		  struct netlink_ext_ack *extack);

#define nla_parse_nested(tb, max, nest, policy, extack) \
	stk_nla_parse(tb, max, nla_data(nest), nla_len(nest), policy, extack)
#define nlmsg_parse(header, skip, tb, max, policy, extack)   \
	stk_nla_parse(tb, max, nlmsg_attrdata(header, skip), \
		      nlmsg_attrlen(header, skip), policy, extack)
#endif

#ifndef HAVE_NETLINK_CAPABLE
#define netlink_capable(request, capability) capable(capability)
#endif

#ifdef HAVE_GENL_OPS
#define STK_GENL_OPS(table) .ops = table, .n_ops = ARRAY_SIZE(table)
#define stk_genl_register(family, table) genl_register_family(family)
#else
#define STK_GENL_OPS(table) .id = GENL_ID_GENERATE
#define stk_genl_register(family, table) \
	genl_register_family_with_ops(family, table, ARRAY_SIZE(table))
#endif

/*
 * A dump's callback calls the second of these first, with the same @function. Without a callback
 * for the start, that runs it once, still in the task that asked. It takes @cb->args[1].
 */
#ifdef HAVE_GENL_START
#define stk_genl_set_start(op, function) ((op)->start = (function))
#define stk_genl_ensure_start(cb, function) ((void)0)
#else
#define stk_genl_set_start(op, function) ((void)0)
#define stk_genl_ensure_start(cb, function) \
	do {                                \
		if (!(cb)->args[1])         \
			function(cb);       \
		(cb)->args[1] = true;       \
	} while (0)
#endif

/* Runs @doit with @info->attrs checked strictly, and acks its message. */
int stk_genl_doit(struct sk_buff *request, struct genl_info *info,
		  const struct nla_policy *policy,
		  int (*doit)(struct sk_buff *request, struct genl_info *info,
			      struct netlink_ext_ack *extack));

#endif /* STK_COMPAT_GENL_H */
