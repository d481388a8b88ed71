// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. No function stays hooked without a capture. */

#include <linux/module.h>
#include <stk/version.h>

#include "app/device.h"
#include "arch/arch.h"
#include "collect/worker.h"
#include "compat/hijack.h"
#include "control/netlink.h"
#include "core/hog.h"
#include "crash/crash.h"
#include "source/hotplug.h"
#include "source/notifier.h"
#include "source/smp_call.h"
#include "user/release.h"

static int __init stk_init(void)
{
	int err;

	stk_fast_clock_init();
	stk_arch_init();
	stk_smp_call_init();
	stk_hijack_init();
	stk_worker_init();
	if (STK_HAS_PART(RECOVER))
		stk_pagelist_init();

	err = stk_notifier_init();
	if (err)
		goto no_notifier;

	err = stk_hotplug_init();
	if (err)
		goto no_hotplug;

	err = stk_app_init();
	if (err)
		goto no_app;

	err = stk_release_init();
	if (err)
		goto no_release;

	stk_crash_init();
	err = stk_netlink_init();
	if (!err)
		return 0;

	stk_crash_exit();
	stk_release_exit();
no_release:
	stk_app_exit();
no_app:
	stk_hotplug_exit();
no_hotplug:
	stk_notifier_exit();
no_notifier:
	stk_fast_clock_exit();
	return err;
}

/* Captures, dumps and applications hold the module, so none is left. */
static void __exit stk_exit(void)
{
	stk_netlink_exit();
	stk_crash_exit();
	stk_hog_exit();
	stk_release_exit();
	stk_app_exit();
	stk_hotplug_exit();
	stk_notifier_exit();
	stk_smp_call_exit();
	stk_fast_clock_exit();
}

module_init(stk_init);
module_exit(stk_exit);

MODULE_DESCRIPTION("Caller stacks, call trees, profiles and task dumps");
MODULE_LICENSE("GPL");
MODULE_VERSION(STK_VERSION);
