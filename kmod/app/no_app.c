// SPDX-License-Identifier: GPL-2.0
/* In place of this folder, if STK_WITHOUT names it: there are no events, and no marks. */

#include "app/device.h"
#include "app/listener.h"
#include "app/mark.h"
#include "core/attr.h"

static int stk_app_refuse(struct netlink_ext_ack *extack)
{
	return stk_refuse(extack, -EOPNOTSUPP,
			  "this needs " STK_BUILD_WITH("app-events"));
}

int stk_app_init(void)
{
	return 0;
}

void stk_app_exit(void)
{
}

int stk_app_mark(const struct nlattr *text, struct sk_buff *reply,
		 struct netlink_ext_ack *extack)
{
	return stk_app_refuse(extack);
}

int stk_listener_create(struct stk_capture *capture,
			struct netlink_ext_ack *extack)
{
	return 0;
}

int stk_listener_next(struct stk_capture *capture, struct nlattr **attrs,
		      struct sk_buff *reply, struct netlink_ext_ack *extack)
{
	return stk_app_refuse(extack);
}

int stk_listener_answer(struct stk_capture *capture, struct nlattr **attrs,
			struct netlink_ext_ack *extack)
{
	return stk_app_refuse(extack);
}

bool stk_listener_any(const struct stk_listener *listener)
{
	return false;
}

void stk_listener_start(struct stk_listener *listener)
{
}

void stk_listener_stop(struct stk_listener *listener)
{
}

void stk_listener_destroy(struct stk_listener *listener)
{
}

bool stk_listener_has_offer(const struct stk_capture *capture)
{
	return false;
}
