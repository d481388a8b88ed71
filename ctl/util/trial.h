/* SPDX-License-Identifier: GPL-2.0 */
/* Tries in a child process what may crash, or take all time or memory. */
#ifndef STKCTL_UTIL_TRIAL_H
#define STKCTL_UTIL_TRIAL_H

#include "util/util.h"

enum trial {
	TRIAL_FAILED, /* it returned false, or did not return */
	TRIAL_PASSED,
	TRIAL_NO_MEMORY, /* with these two, it was not tried */
	TRIAL_NO_PROCESS,
};

/* Waits for @attempt, which sets its own limits. Nothing that it changes lasts. */
enum trial trial_run(bool (*attempt)(const void *data), const void *data);

#endif /* STKCTL_UTIL_TRIAL_H */
