/* SPDX-License-Identifier: GPL-2.0 */
/* What tells the running kernel's System.map or vmlinux from others. */
#ifndef STKCTL_MODULE_LANDMARKS_H
#define STKCTL_MODULE_LANDMARKS_H

#include "module/netlink.h"
#include "record/settings.h"

/* Sets "landmarks", and "build-id" if the kernel has one. */
int landmarks_describe(struct netlink *nl, struct settings *settings);

#endif /* STKCTL_MODULE_LANDMARKS_H */
