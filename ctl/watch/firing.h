/* SPDX-License-Identifier: GPL-2.0 */
/* One firing, on its way from the module to a file. */
#ifndef STKCTL_WATCH_FIRING_H
#define STKCTL_WATCH_FIRING_H

#include "cli/command.h"
#include "watch/spool.h"

/* Zero it. */
struct firing {
	struct stk_firing head;
	struct buf history; /* as read: the head, the samples and the tasks */
	struct buf cause; /* the event or the tree, if one fired */
	u64 lost[STK_LOSS_KINDS]; /* since the firing before */
	u64 lost_ever[STK_LOSS_KINDS];
};

/* Returns 1 if there was one. The @fd of @events is -1 if there are none. */
int firing_take(struct firing *firing, struct capture *history,
		struct capture *events);

/* Adds those of @capture since its start to @lost, by enum stk_loss. Its @fd may be -1. */
int firing_add_losses(struct capture *capture, u64 *lost);

/* Publishes it in @spool, through the job's stream. */
int firing_save(const struct firing *firing, struct job *job,
		struct spool *spool);

void firing_free(struct firing *firing);

#endif /* STKCTL_WATCH_FIRING_H */
