// SPDX-License-Identifier: GPL-2.0
/* The state of the section that every handler runs in. */

#include <linux/rcupdate.h>

#include "base/guard.h"

DEFINE_PER_CPU(unsigned int, stk_guard_held);

/* Sleeps until every handler that is running now has left. */
void stk_guard_wait(void)
{
	synchronize_rcu();
}
