/* SPDX-License-Identifier: GPL-2.0 */
/* The targets "e:NAME". Of @targets, these look at no other kind. */
#ifndef STKCTL_TARGET_APP_EVENT_H
#define STKCTL_TARGET_APP_EVENT_H

#include "target/probe_spec.h"
#include "target/target.h"

/* Before the start: adds the events that match, and has the module offer later ones. */
int app_events_hook(struct capture *capture, struct buf *targets);

/* Takes or declines what is on offer. Programs wait for this, so call it at POLLPRI. */
int app_events_answer(struct capture *capture, struct buf *targets);

bool app_events_any(const struct buf *targets);

#endif /* STKCTL_TARGET_APP_EVENT_H */
