/* SPDX-License-Identifier: GPL-2.0 */
/* Freezes a history at some moment, and dumps the tasks. */
#ifndef STK_TRIGGER_H
#define STK_TRIGGER_H

#include "core/capture.h"

/*
 * These may sleep. The first gives @capture the trigger that it has, or the one that it
 * pulls, if any. The second undoes that, even after a failure.
 */
int stk_trigger_attach(struct stk_capture *capture, struct nlattr **attrs,
		       struct netlink_ext_ack *extack);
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
