// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family: checks requests, and builds replies. */

#include <linux/file.h>
#include <net/genetlink.h>

#include "app/listener.h"
#include "capture.h"
#include "feature.h"
#include "file.h"
#include "netlink.h"
#include "source/hook.h"
#include "source/tasks.h"
#include "span/tree.h"
#include "symbol.h"
#include "trigger/trigger.h"
#include "user/peek.h"

/* Room for a full batch of hooks, in four pages. */
#define STK_REPLY_SIZE (STK_MAX_BATCH * sizeof(struct stk_hook) + 256)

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
};

/* The sender gets a file only with the reply that tells its number. */
struct stk_gift {
	struct file *file;
	int fd;
};

static int stk_netlink_permit(struct sk_buff *request,
			      struct netlink_ext_ack *extack)
{
	if (netlink_capable(request, CAP_SYS_ADMIN))
		return 0;
	NL_SET_ERR_MSG(extack,
		       "stk needs CAP_SYS_ADMIN in the initial user namespace");
	return -EPERM;
}

/* Takes over @file, which may be an error pointer. */
static int stk_netlink_give(struct stk_gift *gift, struct file *file, int type,
			    struct sk_buff *reply,
			    struct netlink_ext_ack *extack)
{
	if (IS_ERR(file))
		return PTR_ERR(file);
	gift->file = file;
	gift->fd = get_unused_fd_flags(O_CLOEXEC);
	if (gift->fd < 0) {
		NL_SET_ERR_MSG(extack, "too many open files");
		return gift->fd;
	}
	return nla_put_u32(reply, type, gift->fd);
}

static int stk_cmd_capture_new(struct genl_info *info, struct sk_buff *reply,
			       struct netlink_ext_ack *extack,
			       struct stk_gift *gift)
{
	struct stk_capture *capture;
	struct nlattr *attr;
	struct file *file;
	int cpu, err;

	capture = stk_capture_create(info->attrs, extack);
	if (IS_ERR(capture))
		return PTR_ERR(capture);

	file = stk_file_create(capture);
	if (IS_ERR(file))
		stk_capture_destroy(capture);
	err = stk_netlink_give(gift, file, STK_A_FD, reply, extack);
	if (err)
		return err;

	attr = nla_reserve(reply, STK_A_CPUS,
			   DIV_ROUND_UP(nr_cpu_ids, 32) * sizeof(u32));
	if (!attr || nla_put_u32(reply, STK_A_BUFFER_SIZE, capture->sink.size))
		return -EMSGSIZE;
	memset(nla_data(attr), 0, nla_len(attr));
	for_each_cpu(cpu, capture->sink.cpus)
		((u32 *)nla_data(attr))[cpu / 32] |= 1U << cpu % 32;
	return 0;
}

static int stk_cmd_hook_file(struct stk_source *source, const struct nlattr *fd,
			     struct stk_hook *hooks, int count,
			     struct netlink_ext_ack *extack)
{
	struct file *file = fget(nla_get_u32(fd));
	int err;

	if (!file) {
		NL_SET_ERR_MSG_ATTR(extack, fd, "no such open file");
		return -EBADF;
	}
	err = stk_hooks_add_user(source, file, hooks, count, extack);
	fput(file);
	return err;
}

static int stk_cmd_hook_add(struct stk_source *source, struct genl_info *info,
			    struct sk_buff *reply,
			    struct netlink_ext_ack *extack)
{
	const struct nlattr *attr = info->attrs[STK_A_HOOKS];
	struct stk_hook *hooks;
	int count, err;

	count = stk_attr_count(attr, sizeof(*hooks), STK_MAX_BATCH, extack);
	if (count < 0)
		return count;

	/* Attributes are aligned to 4 bytes only. */
	hooks = kmemdup(nla_data(attr), nla_len(attr), GFP_KERNEL);
	if (!hooks)
		return -ENOMEM;
	if (info->attrs[STK_A_FILE])
		err = stk_cmd_hook_file(source, info->attrs[STK_A_FILE], hooks,
					count, extack);
	else
		err = stk_hooks_add(source, hooks, count, extack);
	if (!err)
		err = nla_put(reply, STK_A_HOOKS, nla_len(attr), hooks);
	kfree(hooks);
	return err;
}

static int stk_cmd_counter_add(struct stk_source *source,
			       const struct nlattr *attr,
			       struct netlink_ext_ack *extack)
{
	struct stk_counter counter;
	int count = stk_attr_count(attr, sizeof(counter), 1, extack);

	if (count < 0)
		return count;
	nla_memcpy(&counter, attr, sizeof(counter));
	return stk_capture_add_counter(source, &counter, extack);
}

static int stk_cmd_add(struct stk_capture *capture, struct genl_info *info,
		       struct sk_buff *reply, struct netlink_ext_ack *extack)
{
	struct nlattr **attrs = info->attrs;
	struct stk_source *source;

	if (capture->state != STK_CAPTURE_NEW) {
		NL_SET_ERR_MSG(extack,
			       "add hooks and counters before the start");
		return -EBUSY;
	}
	source = stk_source_get(capture, attrs, extack);
	if (IS_ERR(source))
		return PTR_ERR(source);
	if (info->genlhdr->cmd == STK_CMD_HOOK_ADD)
		return stk_cmd_hook_add(source, info, reply, extack);
	if (info->genlhdr->cmd == STK_CMD_COUNTER_ADD)
		return stk_cmd_counter_add(source, attrs[STK_A_COUNTER],
					   extack);
	if (!attrs[STK_A_PATTERN] || !attrs[STK_A_MODULE]) {
		NL_SET_ERR_MSG(extack,
			       "the command needs a pattern and a module");
		return -EINVAL;
	}
	return stk_hooks_add_pattern(source, nla_data(attrs[STK_A_PATTERN]),
				     nla_data(attrs[STK_A_MODULE]), extack);
}

static int stk_cmd_start(struct stk_capture *capture, struct genl_info *info,
			 struct sk_buff *reply, struct netlink_ext_ack *extack)
{
	const struct nlattr *duration = info->attrs[STK_A_DURATION];
	int err = stk_capture_start(capture,
				    duration ? nla_get_u64(duration) : 0,
				    extack);
	const u64 *addresses;
	unsigned int count;

	if (err || !capture->trees)
		return err;
	count = stk_tree_left_out(capture->trees, &addresses);
	if (!count)
		return 0;
	return nla_put(reply, STK_A_ADDRESSES, count * sizeof(u64), addresses);
}

static int stk_cmd_totals(struct stk_capture *capture, struct sk_buff *reply)
{
	struct {
		struct stk_header header;
		struct stk_counters counters;
	} totals = { { .type = STK_REC_TOTALS, .size = sizeof(totals) } };
	u64 elapsed = stk_capture_elapsed(capture);

	BUILD_BUG_ON(sizeof(totals) !=
		     sizeof(struct stk_totals) + sizeof(totals.counters.lost));
	stk_capture_totals(capture, &totals.counters);
	if (nla_put(reply, STK_A_RECORDS, sizeof(totals), &totals) ||
	    nla_put(reply, STK_A_DURATION, sizeof(elapsed), &elapsed))
		return -EMSGSIZE;
	return nla_put_u32(reply, STK_A_COUNT,
			   stk_hooks_skipped(capture->hooks));
}

static int stk_cmd_mappings(struct stk_spaces *spaces, struct sk_buff *reply)
{
	int err = nla_put_u32(reply, STK_A_COUNT, stk_spaces_serve(spaces));
	struct nlattr *records = nla_reserve(reply, STK_A_RECORDS, 0);

	if (err || !records)
		return -EMSGSIZE;
	err = stk_mappings_hand_out(&spaces->mappings, reply);
	nla_nest_end(reply, records);
	return err;
}

static int stk_cmd_peek(struct nlattr **attrs, struct sk_buff *reply,
			struct netlink_ext_ack *extack)
{
	u32 size = attrs[STK_A_COUNT] ? nla_get_u32(attrs[STK_A_COUNT]) : 0;
	ssize_t done;
	void *data;

	if (!attrs[STK_A_TID] || !attrs[STK_A_ADDRESS] || !size ||
	    size > STK_MAX_PEEK) {
		NL_SET_ERR_MSG(
			extack,
			"the command needs a thread, an address and a size of up to 16 KiB");
		return -EINVAL;
	}
	if (!capable(CAP_SYS_PTRACE)) {
		NL_SET_ERR_MSG(
			extack,
			"reading a process's memory needs CAP_SYS_PTRACE");
		return -EPERM;
	}
	data = kvmalloc(size, GFP_KERNEL);
	if (!data)
		return -ENOMEM;
	done = stk_peek_thread(nla_get_u32(attrs[STK_A_TID]), data,
			       nla_get_u64(attrs[STK_A_ADDRESS]), size);
	if (done == -EBUSY)
		NL_SET_ERR_MSG(
			extack,
			"its mmap lock is held; try again, or see what holds it with 'stkctl tasks'");
	else if (done < 0)
		NL_SET_ERR_MSG(extack, "the thread has exited");
	else
		done = nla_put(reply, STK_A_DATA, done, data);
	kvfree(data);
	return done;
}

static int stk_cmd_on_spaces(struct stk_spaces *spaces, struct genl_info *info,
			     struct sk_buff *reply,
			     struct netlink_ext_ack *extack,
			     struct stk_gift *gift)
{
	const struct nlattr *ticket = info->attrs[STK_A_TICKET];

	if (!spaces) {
		NL_SET_ERR_MSG(extack,
			       "the command needs a capture with user stacks");
		return -EINVAL;
	}
	if (info->genlhdr->cmd == STK_CMD_MAPPINGS)
		return stk_cmd_mappings(spaces, reply);
	if (info->genlhdr->cmd == STK_CMD_PEEK)
		return stk_cmd_peek(info->attrs, reply, extack);
	if (!ticket) {
		NL_SET_ERR_MSG(extack, "the command needs a ticket");
		return -EINVAL;
	}
	return stk_netlink_give(
		gift, stk_mappings_open(&spaces->mappings, nla_get_u32(ticket)),
		STK_A_FILE, reply, extack);
}

static int stk_cmd_on_capture(struct genl_info *info, struct sk_buff *reply,
			      struct netlink_ext_ack *extack,
			      struct stk_gift *gift)
{
	struct stk_capture *capture;
	struct file *file = NULL;
	int err = 0;

	if (info->attrs[STK_A_FD])
		file = stk_file_get(nla_get_u32(info->attrs[STK_A_FD]));
	if (!file) {
		NL_SET_ERR_MSG(extack,
			       "the command needs the file of a capture");
		return -EBADF;
	}
	capture = file->private_data;

	mutex_lock(&capture->lock);
	switch (info->genlhdr->cmd) {
	case STK_CMD_HOOK_ADD:
	case STK_CMD_COUNTER_ADD:
	case STK_CMD_PATTERN_ADD:
		err = stk_cmd_add(capture, info, reply, extack);
		break;
	case STK_CMD_APP_EVENTS:
		err = stk_listener_next(capture, info->attrs, reply, extack);
		break;
	case STK_CMD_APP_ADD:
		err = stk_listener_answer(capture, info->attrs, extack);
		break;
	case STK_CMD_START:
		err = stk_cmd_start(capture, info, reply, extack);
		break;
	case STK_CMD_NARROW:
		err = stk_hooks_narrow(capture, extack);
		if (err >= 0)
			err = nla_put_u32(reply, STK_A_COUNT, err);
		break;
	case STK_CMD_STOP:
		err = stk_capture_stop(capture);
		break;
	case STK_CMD_REARM:
		err = stk_trigger_rearm(capture->trigger, extack);
		break;
	case STK_CMD_TOTALS:
		err = stk_cmd_totals(capture, reply);
		break;
	default:
		err = stk_cmd_on_spaces(capture->collector.spaces, info, reply,
					extack, gift);
	}
	mutex_unlock(&capture->lock);

	fput(file);
	return err;
}

static int stk_cmd_symbols(struct genl_info *info, struct sk_buff *reply,
			   struct netlink_ext_ack *extack)
{
	const struct nlattr *addresses = info->attrs[STK_A_ADDRESSES];
	struct stk_symbol *symbol;
	struct nlattr *records;
	int count, i;

	if (!info->attrs[STK_A_EPOCH]) {
		NL_SET_ERR_MSG(extack, "addresses need their epoch");
		return -EINVAL;
	}
	count = stk_attr_count(addresses, sizeof(u64), STK_MAX_BATCH, extack);
	if (count < 0)
		return count;

	records = nla_reserve(reply, STK_A_RECORDS, 0);
	if (!records)
		return -EMSGSIZE;
	symbol = kmalloc(STK_SYMBOL_MAX, GFP_KERNEL);
	if (!symbol)
		return -ENOMEM;

	for (i = 0; i < count; i++) {
		u64 address;

		memcpy(&address, (u64 *)nla_data(addresses) + i, sizeof(u64));
		stk_symbol_describe(symbol, address,
				    nla_get_u32(info->attrs[STK_A_EPOCH]));
		if (nla_append(reply, symbol->header.size, symbol))
			break;
		cond_resched();
	}
	nla_nest_end(reply, records);
	kfree(symbol);
	return 0;
}

static int stk_cmd_module_symbols(struct genl_info *info, struct sk_buff *reply,
				  struct netlink_ext_ack *extack)
{
	struct nlattr *records = nla_reserve(reply, STK_A_RECORDS, 0);
	int err;

	if (!info->attrs[STK_A_PREFIX]) {
		NL_SET_ERR_MSG(extack, "the command needs a prefix");
		return -EINVAL;
	}
	if (!records)
		return -EMSGSIZE;
	err = stk_symbol_search_modules(nla_data(info->attrs[STK_A_PREFIX]),
					reply);
	if (err)
		NL_SET_ERR_MSG(extack, "look in /proc/kallsyms for these");
	nla_nest_end(reply, records);
	return err;
}

static int stk_cmd_code(struct nlattr **attrs, struct sk_buff *reply,
			struct netlink_ext_ack *extack)
{
	u32 size = attrs[STK_A_COUNT] ? nla_get_u32(attrs[STK_A_COUNT]) : 0;
	struct nlattr *data;
	int err;

	if (!attrs[STK_A_ADDRESS] || !attrs[STK_A_EPOCH] || !size ||
	    size > STK_MAX_PEEK) {
		NL_SET_ERR_MSG(
			extack,
			"the command needs an address, its epoch and a size of up to 16 KiB");
		return -EINVAL;
	}
	err = security_locked_down(LOCKDOWN_KCORE);
	if (err) {
		NL_SET_ERR_MSG(extack,
			       "lockdown forbids reading the kernel's memory");
		return err;
	}
	data = nla_reserve(reply, STK_A_DATA, size);
	if (!data)
		return -EMSGSIZE;
	err = stk_symbol_read_code(nla_data(data),
				   nla_get_u64(attrs[STK_A_ADDRESS]), size,
				   nla_get_u32(attrs[STK_A_EPOCH]));
	if (err == -ENOENT)
		NL_SET_ERR_MSG(extack, "no function is there, or not any more");
	return err;
}

static int stk_netlink_run(struct sk_buff *request, struct genl_info *info,
			   struct netlink_ext_ack *extack)
{
	u8 cmd = info->genlhdr->cmd;
	struct stk_gift gift = { .fd = -1 };
	struct sk_buff *reply;
	void *header;
	int err;

	err = stk_netlink_permit(request, extack);
	if (err)
		return err;

	reply = genlmsg_new(cmd == STK_CMD_HOOK_ADD || cmd == STK_CMD_SYMBOLS ||
					    cmd == STK_CMD_MAPPINGS ||
					    cmd == STK_CMD_APP_EVENTS ||
					    cmd == STK_CMD_PEEK ||
					    cmd == STK_CMD_CODE ?
				    STK_REPLY_SIZE :
				    GENLMSG_DEFAULT_SIZE,
			    GFP_KERNEL);
	if (!reply)
		return -ENOMEM;

	header = genlmsg_put_reply(reply, info, &stk_family, 0, cmd);
	if (!header)
		err = -EMSGSIZE;
	else if (cmd == STK_CMD_INFO)
		err = stk_feature_report(reply);
	else if (cmd == STK_CMD_CAPTURE_NEW)
		err = stk_cmd_capture_new(info, reply, extack, &gift);
	else if (cmd == STK_CMD_SYMBOLS)
		err = stk_cmd_symbols(info, reply, extack);
	else if (cmd == STK_CMD_MODULE_SYMBOLS)
		err = stk_cmd_module_symbols(info, reply, extack);
	else if (cmd == STK_CMD_CODE)
		err = stk_cmd_code(info->attrs, reply, extack);
	else if (cmd == STK_CMD_MARK)
		err = stk_app_mark(info->attrs[STK_A_TEXT], reply, extack);
	else
		err = stk_cmd_on_capture(info, reply, extack, &gift);

	if (err || cmd == STK_CMD_STOP || cmd == STK_CMD_COUNTER_ADD ||
	    cmd == STK_CMD_PATTERN_ADD || cmd == STK_CMD_REARM ||
	    cmd == STK_CMD_APP_ADD) {
		nlmsg_free(reply);
	} else {
		genlmsg_end(reply, header);
		err = genlmsg_reply(reply, info);
	}

	if (gift.file && !err) {
		fd_install(gift.fd, gift.file);
	} else if (gift.file) {
		fput(gift.file);
		if (gift.fd >= 0)
			put_unused_fd(gift.fd);
	}
	return err;
}

static int stk_netlink_doit(struct sk_buff *request, struct genl_info *info)
{
	return stk_genl_doit(request, info, stk_policy, stk_netlink_run);
}

static struct stk_walk *stk_netlink_walk(struct netlink_callback *cb,
					 struct netlink_ext_ack *extack)
{
	struct nlattr *attrs[STK_A_MAX + 1];
	int err = stk_netlink_permit(cb->skb, extack);

	if (!err)
		err = nlmsg_parse(cb->nlh, GENL_HDRLEN, attrs, STK_A_MAX,
				  stk_policy, extack);
	return err ? ERR_PTR(err) : stk_walk_create(attrs, extack);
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
	struct stk_walk *walk = (struct stk_walk *)cb->args[0];
	struct nlattr *records = NULL;
	const void *bytes;
	void *header;
	u32 size;

	bytes = stk_walk_peek(walk, &size);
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
	stk_walk_destroy((struct stk_walk *)cb->args[0]);
	return 0;
}

static const struct genl_ops stk_ops[] = {
	{ .cmd = STK_CMD_INFO, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_CAPTURE_NEW, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_HOOK_ADD, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_COUNTER_ADD, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_PATTERN_ADD, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_APP_EVENTS, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_APP_ADD, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_MARK, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_START, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_NARROW, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_MODULE_SYMBOLS, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_MAPPINGS, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_OPEN, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_PEEK, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_STOP, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_REARM, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_TOTALS, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_SYMBOLS, .doit = stk_netlink_doit },
	{ .cmd = STK_CMD_CODE, .doit = stk_netlink_doit },
	{
		.cmd = STK_CMD_TASKS,
		.start = stk_netlink_dump_start,
		.dumpit = stk_netlink_dump,
		.done = stk_netlink_dump_done,
	},
};

static struct genl_family stk_family __ro_after_init = {
	.name = STK_GENL_NAME,
	.version = STK_GENL_VERSION,
	STK_GENL_POLICY(stk_policy),
	.netnsok = true,
	/* Arming takes long; it must not hold up every other family. */
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = stk_ops,
	.n_ops = ARRAY_SIZE(stk_ops),
};

int __init stk_netlink_init(void)
{
	return genl_register_family(&stk_family);
}

void stk_netlink_exit(void)
{
	genl_unregister_family(&stk_family);
}
