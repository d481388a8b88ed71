/* SPDX-License-Identifier: GPL-2.0 */
/* Checks a condition on a timer, and pulls a trigger. All of these may sleep. */
#ifndef STK_TRIGGER_CONDITION_H
#define STK_TRIGGER_CONDITION_H

#include <net/netlink.h>

struct stk_condition;
struct stk_trigger;

/*
 * @attrs are those of STK_A_TRIGGER. Leaves *@result NULL if they have no condition.
 * After a failure, that is still to be destroyed.
 */
int stk_condition_create(struct stk_condition **result,
			 struct stk_trigger *trigger, struct nlattr **attrs,
			 struct netlink_ext_ack *extack);

/* These take NULL. */
void stk_condition_start(struct stk_condition *condition);
void stk_condition_stop(struct stk_condition *condition);
void stk_condition_destroy(struct stk_condition *condition);

#endif /* STK_TRIGGER_CONDITION_H */
