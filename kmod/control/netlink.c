// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family: checks requests, sends replies, and dumps tasks. */

#include <linux/file.h>
#include <net/genetlink.h>

#include "control/command.h"
#include "control/file.h"
#include "control/lockdown.h"
#include "control/netlink.h"
#include "core/attr.h"
#include "source/tasks.h"

static struct genl_family stk_family;

static const struct nla_policy stk_policy[STK_A_MAX + 1] = {
	[STK_A_FD] = { .type = NLA_U32 },
	[STK_A_SINK] = { .type = NLA_U32 },
	[STK_A_BUFFER_SIZE] = { .type = NLA_U32 },
	[STK_A_COLLECT] = { .type = NLA_U32 },
	[STK_A_FILTER] = { .type = NLA_NESTED },
	[STK_A_TREE] = { .type = NLA_NESTED },
	[STK_A_TRIGGER] = { .type = NLA_NESTED },
	[STK_A_PULLS] = { .type = NLA_U32 },
	[STK_A_HOOKS] = { .type = NLA_BINARY },
	[STK_A_ADDRESSES] = { .type = NLA_BINARY },
	[STK_A_EPOCH] = { .type = NLA_U32 },
	[STK_A_STATES] = { .type = NLA_NUL_STRING },
	[STK_A_BLOCKED_FOR] = { .type = NLA_U64 },
	[STK_A_SCHED] = { .type = NLA_FLAG },
	[STK_A_PREFIX] = { .type = NLA_NUL_STRING },
	[STK_A_COUNT] = { .type = NLA_U32 },
	[STK_A_USTACK_SIZE] = { .type = NLA_U32 },
	[STK_A_FILE] = { .type = NLA_U32 },
	[STK_A_TICKET] = { .type = NLA_U32 },
	[STK_A_TID] = { .type = NLA_U32 },
	[STK_A_ADDRESS] = { .type = NLA_U64 },
	[STK_A_DATA] = { .type = NLA_BINARY },
	[STK_A_COUNTER] = { .type = NLA_BINARY },
	[STK_A_DURATION] = { .type = NLA_U64 },
	[STK_A_SLEEP] = { .type = NLA_U32 },
	[STK_A_HEAP] = { .type = NLA_U32 },
	[STK_A_SOURCE] = { .type = NLA_NESTED },
	[STK_A_PATTERN] = { .type = NLA_NUL_STRING },
	[STK_A_MODULE] = { .type = NLA_NUL_STRING },
	[STK_A_APP_EVENT] = { .type = NLA_U32 },
	[STK_A_DECLINE] = { .type = NLA_FLAG },
	[STK_A_TEXT] = { .type = NLA_NUL_STRING },
	[STK_A_LOCKS] = { .type = NLA_U32 },
	[STK_A_SLAB] = { .type = NLA_U32 },
	[STK_A_SWITCHES] = { .type = NLA_U32 },
	[STK_A_CHAINS] = { .type = NLA_FLAG },
	[STK_A_STALLS] = { .type = NLA_U32 },
	[STK_A_BLACK_BOX] = { .type = NLA_FLAG },
	[STK_A_OFFER] = { .type = NLA_FLAG },
};

static int stk_netlink_permit(struct sk_buff *request, enum stk_cmd cmd,
			      struct netlink_ext_ack *extack)
{
	if (netlink_capable(request, CAP_SYS_ADMIN))
		return stk_lockdown_permit(cmd, extack);
	return stk_refuse(
		extack, -EPERM,
		"stk needs CAP_SYS_ADMIN in the initial user namespace");
}

static int stk_netlink_answer(struct stk_request *req, struct genl_info *info,
			      size_t size)
{
	u8 cmd = info->genlhdr->cmd;
	void *header;
	int err;

	req->reply = genlmsg_new(size, GFP_KERNEL);
	if (!req->reply)
		return -ENOMEM;
	header = genlmsg_put_reply(req->reply, info, &stk_family, 0, cmd);
	err = header ? stk_command_run(cmd, req) : -EMSGSIZE;
	if (err) {
		nlmsg_free(req->reply);
		return err;
	}
	genlmsg_end(req->reply, header);
	return genlmsg_reply(req->reply, info);
}

static int stk_netlink_run(struct sk_buff *request, struct genl_info *info,
			   struct netlink_ext_ack *extack)
{
	struct stk_request req = { .attrs = info->attrs, .extack = extack };
	size_t size = stk_command_reply_size(info->genlhdr->cmd);
	int err = stk_netlink_permit(request, info->genlhdr->cmd, extack);

	if (err)
		return err;
	err = size ? stk_netlink_answer(&req, info, size) :
		     stk_command_run(info->genlhdr->cmd, &req);

	if (req.reply_file && !err) {
		fd_install(req.reply_fd, req.reply_file);
	} else if (req.reply_file) {
		fput(req.reply_file);
		if (req.reply_fd >= 0)
			put_unused_fd(req.reply_fd);
	}
	return err;
}

/* A command can leave work behind that needs the module, so rmmod must not have begun. */
static int stk_netlink_doit(struct sk_buff *request, struct genl_info *info)
{
	int err;

	if (!try_module_get(THIS_MODULE))
		return -ENOENT;
	err = stk_genl_doit(request, info, stk_policy, stk_netlink_run);
	module_put(THIS_MODULE);
	return err;
}

static struct stk_walk *stk_netlink_walk(struct netlink_callback *cb,
					 struct netlink_ext_ack *extack)
{
	struct nlattr *attrs[STK_A_MAX + 1];
	struct file *capture = NULL;
	int err = stk_netlink_permit(cb->skb, STK_CMD_TASKS, extack);

	if (!err)
		err = nlmsg_parse(cb->nlh, GENL_HDRLEN, attrs, STK_A_MAX,
				  stk_policy, extack);
	if (err)
		return ERR_PTR(err);
	if (attrs[STK_A_FD])
		capture = stk_file_get(nla_get_u32(attrs[STK_A_FD]));
	return stk_walk_create(attrs, capture, extack);
}

static int stk_netlink_dump_start(struct netlink_callback *cb)
{
	struct netlink_ext_ack extack = {};
	struct stk_walk *walk = stk_netlink_walk(cb, &extack);

	/* This callback gets no extack. -EINTR tells netlink not to ack again. */
	if (IS_ERR(walk)) {
		netlink_ack(cb->skb, (struct nlmsghdr *)cb->nlh, PTR_ERR(walk),
			    &extack);
		return -EINTR;
	}
	cb->args[0] = (long)walk;
	return 0;
}

/* One batch: as many tasks as fit the message. */
static int stk_netlink_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct nlattr *records = NULL;
	struct stk_walk *walk;
	const void *bytes;
	void *header;
	u32 size;
	int err;

	stk_genl_ensure_start(cb, stk_netlink_dump_start);
	walk = (struct stk_walk *)cb->args[0];
	err = stk_lockdown_check();
	if (err)
		return err;

	/* Some old kernels go on with a dump whose start has failed. */
	bytes = walk ? stk_walk_peek(walk, &size) : NULL;
	if (!bytes)
		return 0;

	header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid,
			     cb->nlh->nlmsg_seq, &stk_family, NLM_F_MULTI,
			     STK_CMD_TASKS);
	if (header)
		records = nla_reserve(skb, STK_A_RECORDS, 0);
	if (!records)
		return -EMSGSIZE;

	while (bytes && !nla_append(skb, size, bytes)) {
		stk_walk_advance(walk, size);
		bytes = stk_walk_peek(walk, &size);
	}
	/*
	 * Insist on a large message only for a deep stack: the dump is wanted
	 * most on a machine that is short of memory.
	 */
	cb->min_dump_alloc = bytes ? size + 256 : 0;

	nla_nest_end(skb, records);
	genlmsg_end(skb, header);
	return skb->len;
}

static int stk_netlink_dump_done(struct netlink_callback *cb)
{
	if (cb->args[0])
		stk_walk_destroy((struct stk_walk *)cb->args[0]);
	return 0;
}

static struct genl_ops stk_ops[__STK_CMD_END - STK_CMD_INFO] __ro_after_init;

/* Not read-only: before Linux 4.10, it is on a list that all families share. */
static struct genl_family stk_family = {
	.name = STK_GENL_NAME,
	.version = STK_GENL_VERSION,
	STK_GENL_POLICY(stk_policy),
	.netnsok = true,
	/* Arming takes long, and must not hold the mutex that all families share. */
	.parallel_ops = true,
	.module = THIS_MODULE,
	STK_GENL_OPS(stk_ops),
};

int __init stk_netlink_init(void)
{
	struct genl_ops *op = stk_ops;
	u8 cmd;

	for (cmd = STK_CMD_INFO; cmd < __STK_CMD_END; cmd++, op++) {
		op->cmd = cmd;
		if (cmd == STK_CMD_TASKS) {
			stk_genl_set_start(op, stk_netlink_dump_start);
			op->dumpit = stk_netlink_dump;
			op->done = stk_netlink_dump_done;
		} else {
			op->doit = stk_netlink_doit;
		}
	}
	return stk_genl_register(&stk_family, stk_ops);
}

void stk_netlink_exit(void)
{
	genl_unregister_family(&stk_family);
}
