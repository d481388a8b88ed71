// SPDX-License-Identifier: GPL-2.0
/* Talking to stk.ko without stkctl. */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "netlink.h"
#include "starve.h"
#include "text.h"

/* This kernel's lines of scripts/features. One that the user built has no such file. */
#define LACKS "/etc/lacks"

/* From <linux/netlink.h> of 4.12, which libnl's own copy may hide. */
#define OPTION_CAP_ACK 10
#define OPTION_EXT_ACK 11
#define ACK_A_MESSAGE 1

static bool turn_on(struct nl_sock *sock, int option)
{
	int on = 1;

	return !setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, option, &on,
			   sizeof(on));
}

static struct nl_sock *connect_socket(void)
{
	struct nl_sock *sock = nl_socket_alloc();

	if (!sock || genl_connect(sock))
		die("no generic netlink");
	turn_on(sock, OPTION_CAP_ACK);
	turn_on(sock, OPTION_EXT_ACK);
	return sock;
}

bool has_extended_acks(void)
{
	struct nl_sock *sock = connect_socket();
	bool known = turn_on(sock, OPTION_EXT_ACK);

	nl_socket_free(sock);
	return known;
}

struct nl_msg *new_request(int cmd, int flags)
{
	struct nl_sock *sock = connect_socket();
	/* It changes each time that the module is loaded. */
	int family = genl_ctrl_resolve(sock, STK_GENL_NAME);
	struct nl_msg *msg = nlmsg_alloc_size(64 << 10);

	if (family < 0)
		die("no family " STK_GENL_NAME ": %s", nl_geterror(family));
	nl_socket_free(sock);
	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, flags, cmd,
		    STK_GENL_VERSION);
	return msg;
}

/* Returns false at the message that ends the answer. */
static bool take_message(struct reply *reply, struct nlmsghdr *msg)
{
	bool ack = msg->nlmsg_type == NLMSG_ERROR;

	if (ack || msg->nlmsg_type == NLMSG_DONE) {
		reply->error = -*(int *)nlmsg_data(msg);
		reply->explained = nlmsg_find_attr(
			msg, ack ? sizeof(struct nlmsgerr) : sizeof(int),
			ACK_A_MESSAGE);
		return false;
	}
	reply->messages++;
	if (msg->nlmsg_len > reply->largest)
		reply->largest = msg->nlmsg_len;
	reply->last = resize(reply->last, msg->nlmsg_len);
	memcpy(reply->last, msg, msg->nlmsg_len);
	return true;
}

int requests_starve_at;

/* The module runs a command inside the call that sends it. */
static int send_request(struct nl_sock *sock, struct nl_msg *request)
{
	int err;

	if (requests_starve_at)
		fail_allocation(getpid(), requests_starve_at);
	err = nl_send_auto(sock, request);
	if (requests_starve_at) {
		requests_starve_at = allocations_left(getpid());
		fail_allocation(getpid(), 0);
	}
	nlmsg_free(request);
	return err;
}

struct reply transact(struct nl_msg *request)
{
	/* Large, so that it is the module that chooses the size of a batch. */
	static uint32_t buffer[256 << 10];
	struct nl_sock *sock = connect_socket();
	struct reply reply = {};
	bool more = true;

	if (send_request(sock, request) < 0) {
		reply.error = ENOBUFS;
		more = false;
	}
	while (more) {
		int left = recv(nl_socket_get_fd(sock), buffer, sizeof(buffer),
				0);
		struct nlmsghdr *msg = (struct nlmsghdr *)buffer;

		if (left < 0) {
			reply.error = errno;
			break;
		}
		for (; more && nlmsg_ok(msg, left);
		     msg = nlmsg_next(msg, &left))
			more = take_message(&reply, msg);
	}
	nl_socket_free(sock);
	return reply;
}

struct nlattr *reply_attr(struct reply reply, int type)
{
	struct nlattr *attr = NULL;

	if (reply.last)
		attr = nlmsg_find_attr(reply.last, GENL_HDRLEN, type);
	if (!attr)
		die("no attribute %d in the reply: %s", type,
		    strerror(reply.error));
	return attr;
}

struct nl_msg *capture_request(uint32_t sink, uint32_t buffer_size)
{
	struct nl_msg *request = new_request(STK_CMD_CAPTURE_NEW, 0);

	nla_put_u32(request, STK_A_SINK, sink);
	nla_put_u32(request, STK_A_BUFFER_SIZE, buffer_size);
	return request;
}

struct nl_msg *fd_request(int cmd, int fd)
{
	struct nl_msg *request = new_request(cmd, 0);

	nla_put_u32(request, STK_A_FD, fd);
	return request;
}

int open_capture(struct nl_msg *request)
{
	return nla_get_u32(reply_attr(transact(request), STK_A_FD));
}

void start_capture(int fd, struct stk_hook hook)
{
	struct nl_msg *request = fd_request(STK_CMD_HOOK_ADD, fd);
	int err;

	nla_put(request, STK_A_HOOKS, sizeof(hook), &hook);
	nla_memcpy(&hook, reply_attr(transact(request), STK_A_HOOKS),
		   sizeof(hook));
	if (hook.refusal)
		die("the hook is refused, for reason %d", hook.refusal);
	err = transact(fd_request(STK_CMD_START, fd)).error;
	if (err)
		die("STK_CMD_START: %s", strerror(err));
}

long events_of(int fd)
{
	struct reply reply = transact(fd_request(STK_CMD_TOTALS, fd));
	struct stk_totals totals;

	nla_memcpy(&totals, reply_attr(reply, STK_A_RECORDS), sizeof(totals));
	return totals.events;
}

static char *string_of(struct nlattr *attr)
{
	return attr ? nla_get_string(attr) : NULL;
}

static struct feature ask_about(enum stk_feature id)
{
	struct reply info = transact(new_request(STK_CMD_INFO, 0));
	struct nlattr *attr, *part[STK_FEATURE_A_MAX + 1];
	int left;

	if (!info.last)
		die("STK_CMD_INFO: %s", strerror(info.error));
	nlmsg_for_each_attr(attr, info.last, GENL_HDRLEN, left) {
		if (nla_type(attr) == STK_A_FEATURE &&
		    !nla_parse_nested(part, STK_FEATURE_A_MAX, attr, NULL) &&
		    nla_get_u32(part[STK_FEATURE_A_ID]) == id)
			return (struct feature){
				string_of(part[STK_FEATURE_A_NAME]),
				string_of(part[STK_FEATURE_A_METHOD]),
				string_of(part[STK_FEATURE_A_NEEDS]),
			};
	}
	die("STK_CMD_INFO does not list feature %d", id);
}

static const char *state_to_expect(const char *name)
{
	for_each_line(line, read_file(LACKS)) {
		if (!strcmp(line, format("no %s", name)))
			return "no";
		if (!strcmp(line, format("part %s", name)))
			return "part";
	}
	return "ok";
}

/* Tests skip by this answer, so stk must not have the last word on it. */
struct feature feature_of(enum stk_feature id)
{
	struct feature feature = ask_about(id);
	const char *expected = state_to_expect(feature.name), *state = "no";

	if (feature.method)
		state = feature.needs ? "part" : "ok";
	if (exists(LACKS) && strcmp(state, expected))
		die("\"%s\" is \"%s\" by scripts/features, but \"%s\" by stk (needs: %s)",
		    feature.name, expected, state, feature.needs ?: "nothing");
	return feature;
}

bool has_feature(enum stk_feature id)
{
	return feature_of(id).method;
}

bool has_ftrace(void)
{
	return !feature_of(STK_FEATURE_ENTRY).needs;
}
