/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a cgroup holds a process frozen, which its state does not show. */
#ifndef STKCTL_RUNTIME_JAVA_FREEZER_H
#define STKCTL_RUNTIME_JAVA_FREEZER_H

#include <stdbool.h>

/* @proc is its /proc/PID. False also if its cgroup is not mounted here. */
bool freezer_holds(int proc);

#endif /* STKCTL_RUNTIME_JAVA_FREEZER_H */
