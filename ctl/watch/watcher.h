/* SPDX-License-Identifier: GPL-2.0 */
/* Arms a trigger, and saves its firings until it is time to end. */
#ifndef STKCTL_WATCH_WATCHER_H
#define STKCTL_WATCH_WATCHER_H

#include "cli/command.h"

struct watch_spec {
	struct capture_spec history;
	u64 frequency; /* of its samples */
	const char *dir;
	u64 max_size;
	u64 count; /* of files to write; 0 for no limit */
};

/* If the connected @job has targets, its own capture pulls the trigger. */
int watcher_run(struct job *job, const struct watch_spec *spec);

#endif /* STKCTL_WATCH_WATCHER_H */
