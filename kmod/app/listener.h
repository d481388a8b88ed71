/* SPDX-License-Identifier: GPL-2.0 */
/* What links a capture to applications' events. */
#ifndef STK_APP_LISTENER_H
#define STK_APP_LISTENER_H

#include <net/netlink.h>

struct stk_app_event;
struct stk_capture;
struct stk_listener;

/* These may sleep, and need @capture->lock or the last reference. */
int stk_listener_create(struct stk_capture *capture,
			struct netlink_ext_ack *extack);
/* STK_CMD_APP_EVENTS and STK_CMD_APP_ADD. */
int stk_listener_next(struct stk_capture *capture, struct nlattr **attrs,
		      struct sk_buff *reply, struct netlink_ext_ack *extack);
int stk_listener_answer(struct stk_capture *capture, struct nlattr **attrs,
			struct netlink_ext_ack *extack);
/* These take NULL. A listener is stopped before it is destroyed. */
bool stk_listener_any(const struct stk_listener *listener);
void stk_listener_start(struct stk_listener *listener);
void stk_listener_stop(struct stk_listener *listener);
void stk_listener_destroy(struct stk_listener *listener);

/* Whether an event awaits the capture's answer. Any context. */
bool stk_listener_has_offer(const struct stk_capture *capture);

/* Those that have not stopped. May sleep; @visit runs under stk_app_lock. */
void stk_listeners_each(void (*visit)(struct stk_capture *capture, void *data),
			void *data);

/* Tells captures of a new event. Under stk_app_lock. */
void stk_app_offer(struct stk_app_event *event);
/* Gives them a moment to answer; fails only if the caller is killed. Without the lock. */
int stk_app_await_answers(struct stk_app_event *event);
/* In the writer's system call. */
void stk_app_deliver(struct stk_app_event *event, const void *record,
		     unsigned int size);

#endif /* STK_APP_LISTENER_H */
