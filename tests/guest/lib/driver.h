/* SPDX-License-Identifier: GPL-2.0 */
/* Driving stk_driver.ko. */
#ifndef GUEST_DRIVER_H
#define GUEST_DRIVER_H

#include "guest.h"

#define DRIVER_FILE "/lib/modules/stk_driver.ko"
#define DRIVER_CALL "/sys/module/stk_driver/parameters/call"

/* As its enum drv_way. */
enum way {
	PLAIN,
	HANDLED,
	POINTER,
	NO_MEMORY,
	NOT_READY,
	TURNED,
	CLEANUP,
	EITHER,
	SLEEP,
	COUNT,
};

static inline void driver_unload(void)
{
	try_write("/sys/kernel/rcu_expedited", "1");
	if (exists(DRIVER_CALL))
		unload_module("stk_driver");
}

static inline void driver_load(void)
{
	try_write("/sys/kernel/rcu_expedited", "1");
	load_module("stk_driver");
}

static inline void driver_call(enum way way, int number)
{
	write_file(DRIVER_CALL, format("%d %d", way, number));
}

static inline bool has_full_build(void)
{
	return finish(spawn("stkctl --help | grep -q 'Not in the thin build'"))
		->status;
}

#endif /* GUEST_DRIVER_H */
