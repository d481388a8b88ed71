// SPDX-License-Identifier: GPL-2.0
/* In place of this folder and the history, if STK_WITHOUT names watch: no capture has either. */

#include <linux/file.h>

#include "sink/history.h"
#include "trigger/trigger.h"

static int stk_trigger_refuse(struct netlink_ext_ack *extack)
{
	return stk_refuse(extack, -EOPNOTSUPP,
			  "this needs " STK_BUILD_WITH("watch"));
}

int stk_trigger_create(struct stk_capture *capture, const struct nlattr *attr,
		       struct netlink_ext_ack *extack)
{
	return stk_trigger_refuse(extack);
}

int stk_trigger_share(struct stk_capture *capture, struct file *file,
		      const struct nlattr *fd, struct netlink_ext_ack *extack)
{
	if (file)
		fput(file);
	return stk_trigger_refuse(extack);
}

int stk_trigger_rearm(struct stk_trigger *trigger,
		      struct netlink_ext_ack *extack)
{
	return stk_trigger_refuse(extack);
}

void stk_trigger_detach(struct stk_capture *capture)
{
}

void stk_trigger_start(struct stk_trigger *trigger)
{
}

void stk_trigger_stop(struct stk_trigger *trigger)
{
}

ssize_t stk_trigger_read(struct stk_trigger *trigger, char __user *buf,
			 size_t size)
{
	return -EINVAL;
}

bool stk_trigger_fired(const struct stk_trigger *trigger)
{
	return false;
}

bool stk_trigger_armed(const struct stk_trigger *trigger)
{
	return false;
}

bool stk_trigger_pull(struct stk_trigger *trigger,
		      const struct stk_firing *seen)
{
	return false;
}

void stk_history_put(struct stk_capture *capture, struct stk_event *event)
{
}
