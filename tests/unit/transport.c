// SPDX-License-Identifier: GPL-2.0
/* Netlink replies and rings, good and malformed. */
#include <netlink/genl/genl.h>

#include "kselftest_harness.h"

#include "module/netlink.h"
#include "module/ring.h"
#include "util/error.h"

struct reply {
	struct nlmsghdr header;
	struct genlmsghdr genl;
	struct nlattr attr;
	u32 value;
};

struct ack {
	struct nlmsghdr header;
	struct nlmsgerr error;
	struct nlattr attr;
	char text[8];
};

static const struct reply good_reply = {
	.header = { .nlmsg_len = sizeof(struct reply), .nlmsg_type = 30 },
	.attr = { .nla_len = 8, .nla_type = STK_A_FD },
	.value = 7,
};

/* Parses an exact copy, so that ASan sees any read past its end. */
static int parse(const void *data, size_t size, u32 *fd)
{
	void *copy = memcpy(xzalloc(size), data, size);
	struct netlink nl = { .family = 30 };
	int err = netlink_parse(&nl, copy, size, "try");

	if (err > 0)
		err = reply_u32(&nl, STK_A_FD, fd);
	netlink_close(&nl);
	free(copy);
	return err;
}

TEST(a_malformed_reply_is_an_error)
{
	struct reply reply = good_reply;
	u32 fd = 0;

	ASSERT_EQ(0, parse(&reply, sizeof(reply), &fd));
	EXPECT_EQ(7, fd);

	for (size_t size = 1; size < sizeof(reply); size++) {
		reply = good_reply;
		EXPECT_EQ(ERR_FAILED, parse(&reply, size, &fd));
		reply.header.nlmsg_len = size;
		EXPECT_EQ(ERR_FAILED, parse(&reply, size, &fd));
	}
	for (int length = 0; length < 64; length++) {
		reply = good_reply;
		reply.attr.nla_len = length;
		EXPECT_EQ(length == 8 ? 0 : ERR_FAILED,
			  parse(&reply, sizeof(reply), &fd));
	}
	EXPECT_NE(NULL, strstr(error_message(), "malformed"));
}

TEST(an_extended_ack_is_shown)
{
	struct ack ack = {
		.header = { .nlmsg_len = sizeof(ack),
			    .nlmsg_type = NLMSG_ERROR,
			    .nlmsg_flags = NLM_F_CAPPED | NLM_F_ACK_TLVS },
		.error.error = -EINVAL,
		.attr = { .nla_len = 12, .nla_type = NLMSGERR_ATTR_MSG },
		.text = "because",
	};

	EXPECT_EQ(ERR_FAILED, parse(&ack, sizeof(ack), NULL));
	EXPECT_STREQ("cannot try: because", error_message());

	ack.text[7] = '!';
	EXPECT_EQ(ERR_FAILED, parse(&ack, sizeof(ack), NULL));
	EXPECT_STREQ("cannot try: Invalid argument", error_message());

	ack.header.nlmsg_len = sizeof(ack.header);
	EXPECT_EQ(ERR_FAILED, parse(&ack, sizeof(ack.header), NULL));
	EXPECT_NE(NULL, strstr(error_message(), "malformed"));
}

TEST(a_ring_wraps_in_its_data_and_its_counters)
{
	struct stk_ring_control control = { .head = 8, .tail = -8U };
	struct ring ring = { &control, "second..--------------..first...", 32 };
	struct buf records = {};

	ASSERT_EQ(0, ring_read(&ring, &records));
	EXPECT_STREQ("first...second..", buf_str(&records));
	EXPECT_EQ(8, control.tail);

	control.head += 40;
	EXPECT_EQ(ERR_FAILED, ring_read(&ring, &records));
	buf_free(&records);
}

TEST_HARNESS_MAIN
