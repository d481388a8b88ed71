// SPDX-License-Identifier: GPL-2.0
/* Talks generic netlink, and turns the kernel's refusals into messages. */
#include <errno.h>
#include <netlink/genl/genl.h>
#include <sys/socket.h>

#include <stk/program.h>

#include "module/machine.h"
#include "module/load.h"
#include "module/netlink.h"
#include "util/error.h"

#define REQUEST_SIZE                               \
	(STK_MAX_BATCH * sizeof(struct stk_hook) + \
	 2 * STK_MAX_OPS * sizeof(struct stk_op) + STK_MAX_CONSTANTS + 1024)
/* The kernel fills a dump's batches to the size of our reads, up to 32 KiB. */
#define DATAGRAM_SIZE (128 << 10)

/* Old headers lack these, but the kernel that stkctl runs on may not. */
#ifndef SOL_NETLINK
#define SOL_NETLINK 270
#endif

#ifndef NETLINK_CAP_ACK
#define NETLINK_CAP_ACK 10
#endif

#ifndef NETLINK_EXT_ACK
#define NETLINK_EXT_ACK 11
#define NLM_F_ACK_TLVS 0x200
#define NLMSGERR_ATTR_MSG 1
#endif

#define OUT_OF_STEP "build stk.ko and stkctl from the same source"

int reply_malformed(void)
{
	return fail("stk.ko sent a malformed reply; " OUT_OF_STEP);
}

static void begin(struct netlink *nl, int family, int cmd, int flags)
{
	nl->refusal = 0;
	nlmsg_free(nl->request);
	nl->request = nlmsg_alloc_size(REQUEST_SIZE);
	nl->overflow = !nl->request ||
		       !genlmsg_put(nl->request, NL_AUTO_PORT, NL_AUTO_SEQ,
				    family, 0, flags, cmd, STK_GENL_VERSION);
}

void request_begin(struct netlink *nl, enum stk_cmd cmd)
{
	begin(nl, nl->family, cmd, cmd == STK_CMD_TASKS ? NLM_F_DUMP : 0);
}

void request_put(struct netlink *nl, int type, const void *data, size_t size)
{
	if (!nl->overflow && nla_put(nl->request, type, size, data))
		nl->overflow = true;
}

void request_put_u32(struct netlink *nl, int type, u32 value)
{
	request_put(nl, type, &value, sizeof(value));
}

void request_put_u64(struct netlink *nl, int type, u64 value)
{
	request_put(nl, type, &value, sizeof(value));
}

void request_put_list(struct netlink *nl, int type, const struct buf *list)
{
	if (list->size)
		request_put(nl, type, list->data, list->size);
}

void request_put_flag(struct netlink *nl, int type, bool set)
{
	if (set)
		request_put(nl, type, NULL, 0);
}

struct nlattr *request_nest(struct netlink *nl, int type)
{
	struct nlattr *nest = NULL;

	if (!nl->overflow)
		nest = nla_nest_start(nl->request, type | NLA_F_NESTED);
	nl->overflow = !nest;
	return nest;
}

void request_end_nest(struct netlink *nl, struct nlattr *nest)
{
	if (!nl->overflow && nla_nest_end(nl->request, nest))
		nl->overflow = true;
}

const char *attr_string(const struct nlattr *attr)
{
	if (!attr || !memchr(nla_data(attr), 0, nla_len(attr)))
		return NULL;
	return nla_data(attr);
}

/* The extended ack of an NLMSG_ERROR or NLMSG_DONE, or NULL. */
static const char *ack_text(struct nlmsghdr *message)
{
	int skip = sizeof(int);

	if (!(message->nlmsg_flags & NLM_F_ACK_TLVS))
		return NULL;
	/* NETLINK_CAP_ACK is older, so only the request's header is echoed. */
	if (message->nlmsg_type == NLMSG_ERROR)
		skip = sizeof(struct nlmsgerr);
	if (nlmsg_datalen(message) < skip)
		return NULL;
	return attr_string(nlmsg_find_attr(message, skip, NLMSGERR_ATTR_MSG));
}

static int take_ack(struct netlink *nl, struct nlmsghdr *message,
		    const char *what)
{
	const char *text = ack_text(message);
	int code;

	if (nlmsg_datalen(message) < (int)sizeof(code))
		return reply_malformed();
	memcpy(&code, nlmsg_data(message), sizeof(code));
	if (code >= 0)
		return 0;

	nl->refusal = -(unsigned int)code;
	if (code == -ENOENT && !nl->family)
		return fail(
			"stk.ko does not answer here; run stkctl in the initial network namespace, and see that modprobe.d lets it load");
	if ((code == -EPERM || code == -EACCES) &&
	    (!text || !machine_is_admin()))
		return machine_explain_no_access();
	if (text)
		return fail("cannot %s: %s", what, text);
	if (code == -ENOENT)
		return fail("cannot %s: stk.ko was unloaded; load it again",
			    what);
	errno = nl->refusal;
	return fail("cannot %s: %m%s", what,
		    code == -EOPNOTSUPP ? "; " OUT_OF_STEP : "");
}

static int take_attributes(struct netlink *nl, struct nlmsghdr *message)
{
	struct nlattr *attr;
	int left = 0;

	if (!nlmsg_valid_hdr(message, GENL_HDRLEN) || message->nlmsg_len % 4)
		return reply_malformed();
	nlmsg_for_each_attr(attr, message, GENL_HDRLEN, left)
		buf_add(&nl->reply, attr, NLA_ALIGN(attr->nla_len));
	return left ? reply_malformed() : 0;
}

int netlink_parse(struct netlink *nl, void *data, size_t size, const char *what)
{
	struct nlmsghdr *message = data;
	int left = size;

	for (; left > 0; message = nlmsg_next(message, &left)) {
		int err;

		if (!nlmsg_ok(message, left))
			return reply_malformed();
		if (message->nlmsg_type == NLMSG_ERROR ||
		    message->nlmsg_type == NLMSG_DONE)
			return take_ack(nl, message, what);
		err = take_attributes(nl, message);
		if (err)
			return err;
	}
	return 1;
}

static int receive(struct netlink *nl, const char *what)
{
	void *data = buf_reserve(&nl->datagram, DATAGRAM_SIZE);
	struct sockaddr_nl from = {};
	socklen_t from_size = sizeof(from);
	ssize_t size;

	size = recvfrom(nl_socket_get_fd(nl->socket), data, DATAGRAM_SIZE,
			MSG_TRUNC, (struct sockaddr *)&from, &from_size);
	if (size < 0)
		return errno == EINTR ? 1 : fail("cannot %s: %m", what);
	if (from.nl_pid) /* not from the kernel */
		return 1;
	if (size > DATAGRAM_SIZE)
		return reply_malformed();
	return netlink_parse(nl, data, size, what);
}

int netlink_call(struct netlink *nl, const char *what)
{
	int err = nl->overflow ? -NLE_NOMEM :
				 nl_send_auto(nl->socket, nl->request);

	if (err < 0)
		return fail("cannot %s: %s", what, nl_geterror(err));
	nl->reply.size = 0;
	do {
		err = receive(nl, what);
	} while (err > 0);
	return err;
}

struct nlattr *reply_find(const struct netlink *nl, int type)
{
	return nla_find(reply_first(nl), nl->reply.size, type);
}

int reply_u32(const struct netlink *nl, int type, u32 *value)
{
	struct nlattr *attr = reply_find(nl, type);

	if (!attr || nla_len(attr) != sizeof(*value))
		return reply_malformed();
	*value = nla_get_u32(attr);
	return 0;
}

void reply_collect(const struct netlink *nl, int type, struct buf *out)
{
	struct nlattr *attr;
	int left;

	nla_for_each_attr(attr, reply_first(nl), nl->reply.size, left) {
		if (nla_type(attr) == type)
			buf_add(out, nla_data(attr), nla_len(attr));
	}
}

/* genl_ctrl_resolve() would not tell the version. */
static int find_family(struct netlink *nl)
{
	struct nlattr *id;
	u32 version = 0;
	int err;

	begin(nl, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	request_put(nl, CTRL_ATTR_FAMILY_NAME, STK_GENL_NAME,
		    sizeof(STK_GENL_NAME));
	err = netlink_call(nl, "find stk.ko");
	if (err)
		return err;
	err = reply_u32(nl, CTRL_ATTR_VERSION, &version);
	if (err)
		return err;
	if (version != STK_GENL_VERSION)
		return fail(
			"stk.ko speaks protocol %u and stkctl %u; " OUT_OF_STEP,
			version, STK_GENL_VERSION);

	id = reply_find(nl, CTRL_ATTR_FAMILY_ID);
	if (!id || nla_len(id) != sizeof(u16))
		return reply_malformed();
	nl->family = nla_get_u16(id);
	return 0;
}

int netlink_open(struct netlink *nl)
{
	int on = 1, fd, err;

	*nl = (struct netlink){ .socket = nl_socket_alloc() };
	err = nl->socket ? genl_connect(nl->socket) : -NLE_NOMEM;
	if (err)
		return fail(
			"cannot open a netlink socket: %s; the kernel needs CONFIG_NET",
			nl_geterror(err));

	/* Kernels before 4.12 lack extended acks, and give only an errno. */
	fd = nl_socket_get_fd(nl->socket);
	setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	err = find_family(nl);
	if (!err || nl->refusal != ENOENT)
		return err;
	err = module_load();
	if (err)
		return err;
	return find_family(nl);
}

void netlink_close(struct netlink *nl)
{
	nlmsg_free(nl->request);
	nl_socket_free(nl->socket);
	buf_free(&nl->datagram);
	buf_free(&nl->reply);
	memset(nl, 0, sizeof(*nl));
}
