/* SPDX-License-Identifier: GPL-2.0 */
/* Freezes a history at some moment, and dumps the tasks. */
#ifndef STK_TRIGGER_H
#define STK_TRIGGER_H

#include "capture/capture.h"

/* May sleep. Gives @capture a trigger of its own. */
int stk_trigger_create(struct stk_capture *capture, const struct nlattr *attr,
		       struct netlink_ext_ack *extack);
/*
 * May sleep. Has @capture pull the trigger of another. @file is the capture's file that @fd
 * names, or NULL. This takes over the reference to it, even if it fails.
 */
int stk_trigger_share(struct stk_capture *capture, struct file *file,
		      const struct nlattr *fd, struct netlink_ext_ack *extack);
/* May sleep. Undoes either of those, even after a failure. */
void stk_trigger_detach(struct stk_capture *capture);

/* These may sleep, need their capture's lock, and take NULL. */
void stk_trigger_start(struct stk_trigger *trigger);
/* After a stk_guard_wait() for a capture that is no longer live. */
void stk_trigger_stop(struct stk_trigger *trigger);
int stk_trigger_rearm(struct stk_trigger *trigger,
		      struct netlink_ext_ack *extack);

/* May sleep. */
ssize_t stk_trigger_read(struct stk_trigger *trigger, char __user *buf,
			 size_t size);
/* Whether there is a firing to read. Any context. */
bool stk_trigger_fired(const struct stk_trigger *trigger);

/* Inside the guard. Whether a pull would fire it now. */
bool stk_trigger_armed(const struct stk_trigger *trigger);
/* Inside the guard. True if this fired it. @seen has a condition's values, or is NULL. */
bool stk_trigger_pull(struct stk_trigger *trigger,
		      const struct stk_firing *seen);

#endif /* STK_TRIGGER_H */
