/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to stk.ko. <stk/netlink.h> is the protocol. */
#ifndef STKCTL_MODULE_NETLINK_H
#define STKCTL_MODULE_NETLINK_H

#include <netlink/attr.h>
#include <stk/netlink.h>

#include "util/buf.h"

struct netlink {
	struct nl_sock *socket;
	int family;
	struct nl_msg *request;
	bool overflow; /* something did not fit in @request */
	int refusal; /* the errno with which the last request was refused, or 0 */
	struct buf datagram;
	struct buf reply; /* the attributes of every message of the last reply */
};

/* Finds the module. @nl needs netlink_close() even if this fails. */
int netlink_open(struct netlink *nl);
void netlink_close(struct netlink *nl);

/* Starts a request. Errors in building it are reported by netlink_call(). */
void request_begin(struct netlink *nl, enum stk_cmd cmd);
void request_put(struct netlink *nl, int type, const void *data, size_t size);
void request_put_u32(struct netlink *nl, int type, u32 value);
void request_put_u64(struct netlink *nl, int type, u64 value);
/* These two put nothing for an empty @list, or unless @set. */
void request_put_list(struct netlink *nl, int type, const struct buf *list);
void request_put_flag(struct netlink *nl, int type, bool set);
struct nlattr *request_nest(struct netlink *nl, int type);
void request_end_nest(struct netlink *nl, struct nlattr *nest);

/* Sends the request and reads all of the reply. An error is "cannot @what". */
int netlink_call(struct netlink *nl, const char *what);

/* Takes in one datagram of a reply. Returns 1 if more are to come. */
int netlink_parse(struct netlink *nl, void *data, size_t size,
		  const char *what);

/* The first attribute of @type, valid until the next request; or NULL. */
struct nlattr *reply_find(const struct netlink *nl, int type);
int reply_u32(const struct netlink *nl, int type, u32 *value);

/* Appends the payload of every attribute of @type. */
void reply_collect(const struct netlink *nl, int type, struct buf *out);

static inline struct nlattr *reply_first(const struct netlink *nl)
{
	return (void *)nl->reply.data;
}

/* The text of @attr, or NULL if it is missing or no string. */
const char *attr_string(const struct nlattr *attr);

/* The error for a reply that breaks the protocol. */
int reply_malformed(void);

#endif /* STKCTL_MODULE_NETLINK_H */
