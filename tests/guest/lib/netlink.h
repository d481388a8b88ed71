/* SPDX-License-Identifier: GPL-2.0 */
/* Talking to stk.ko without stkctl. */
#ifndef GUEST_NETLINK_H
#define GUEST_NETLINK_H

#include "base.h"

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <stk/netlink.h>
#include <stk/record.h>

struct reply {
	int error; /* a positive errno, or 0 */
	bool explained; /* the error has an extended ack with a message */
	int messages;
	size_t largest; /* the size of the largest message */
	struct nlmsghdr *last;
};

/* Unless 0: which of the allocations for the requests from now on fails. It counts down. */
extern int requests_starve_at;

struct nl_msg *new_request(int cmd, int flags);
/* Sends the request, frees it, and reads all of the answer. */
struct reply transact(struct nl_msg *request);
/* An attribute of the last message. Fails the test if it is not there. */
struct nlattr *reply_attr(struct reply reply, int type);

/* A STK_CMD_CAPTURE_NEW, to which the caller may add. */
struct nl_msg *capture_request(uint32_t sink, uint32_t buffer_size);
/* A request about the capture whose file is @fd. */
struct nl_msg *fd_request(int cmd, int fd);
/* These three fail the test if the module refuses. */
int open_capture(struct nl_msg *request);
void start_capture(int fd, struct stk_hook hook);
long events_of(int fd);

/* Before Linux 4.12, no error can be explained. */
bool has_extended_acks(void);

/* What STK_CMD_INFO says of a feature. What it leaves out is NULL. */
struct feature {
	char *name, *method, *needs;
};

struct feature feature_of(enum stk_feature id);
bool has_feature(enum stk_feature id);
/* Whether function entries are hooked by ftrace, and not by kprobes. */
bool has_ftrace(void);

#endif /* GUEST_NETLINK_H */
