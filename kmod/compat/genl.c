// SPDX-License-Identifier: GPL-2.0
/* Extended acks and strict parsing, on kernels that have neither. */

#include <stk/netlink.h>

#ifndef HAVE_EXT_ACK
#define NLM_F_CAPPED 0x100
#define NLM_F_ACK_TLVS 0x200
#define NLMSGERR_ATTR_MSG 1

/* A reader that knows no extended acks ignores the flags and the tail. */
void stk_netlink_ack(struct sk_buff *request, struct nlmsghdr *header, int err,
		     const struct netlink_ext_ack *extack)
{
	struct sk_buff *skb = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	u32 port = NETLINK_CB(request).portid;
	struct nlmsghdr *ack;

	if (!skb)
		return;
	ack = __nlmsg_put(skb, port, header->nlmsg_seq, NLMSG_ERROR,
			  sizeof(struct nlmsgerr), NLM_F_CAPPED);
	*(struct nlmsgerr *)nlmsg_data(ack) = (struct nlmsgerr){ err, *header };
	if (extack->_msg &&
	    !nla_put_string(skb, NLMSGERR_ATTR_MSG, extack->_msg))
		ack->nlmsg_flags |= NLM_F_ACK_TLVS;
	nlmsg_end(skb, ack);
	nlmsg_unicast(request->sk, skb, port);
}
#endif

#ifndef HAVE_GENL_POLICY
static bool stk_nla_fits(const struct nlattr *attr, unsigned int type)
{
	const char *data = nla_data(attr);
	int len = nla_len(attr);

	switch (type) {
	case NLA_FLAG:
		return !len;
	case NLA_U32:
		return len == sizeof(u32);
	case NLA_U64:
		return len == sizeof(u64);
	case NLA_NUL_STRING:
		return memchr(data, 0, len);
	case NLA_NESTED:
	case NLA_BINARY:
		return true;
	}
	return false;
}

int stk_nla_parse(struct nlattr **tb, int max, const struct nlattr *head,
		  int len, const struct nla_policy *policy,
		  struct netlink_ext_ack *extack)
{
	const struct nlattr *attr;
	int rest = len;

	memset(tb, 0, (max + 1) * sizeof(*tb));
	nla_for_each_attr(attr, head, len, rest) {
		if (nla_type(attr) > max ||
		    !stk_nla_fits(attr, policy[nla_type(attr)].type))
			break;
		tb[nla_type(attr)] = (struct nlattr *)attr;
	}
	if (rest <= 0)
		return 0;
	NL_SET_ERR_MSG(extack, "an attribute is unknown or has the wrong size");
	return -EINVAL;
}
#endif

int stk_genl_doit(struct sk_buff *request, struct genl_info *info,
		  const struct nla_policy *policy,
		  int (*doit)(struct sk_buff *request, struct genl_info *info,
			      struct netlink_ext_ack *extack))
{
#ifdef HAVE_GENL_POLICY
	return doit(request, info, info->extack);
#else
	struct nlattr *attrs[STK_A_MAX + 1];
	struct netlink_ext_ack extack = {};
	int err = nlmsg_parse(info->nlhdr, GENL_HDRLEN, attrs, STK_A_MAX,
			      policy, &extack);

	info->attrs = attrs;
	if (!err)
		err = doit(request, info, &extack);
	info->attrs = NULL;
	if (!err)
		return 0;
	/* -EINTR tells netlink not to ack again. */
	netlink_ack(request, info->nlhdr, err, &extack);
	return -EINTR;
#endif
}
