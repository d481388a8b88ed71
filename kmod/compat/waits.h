/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for a condition whose test may sleep, which came in Linux 3.19. */
#ifndef STK_COMPAT_WAITS_H
#define STK_COMPAT_WAITS_H

#include <linux/sched.h>
#include <linux/wait.h>

#ifndef WQ_FLAG_WOKEN
#define STK_WAIT_WOKEN 0x100

static inline int woken_wake_function(wait_queue_t *wait, unsigned int mode,
				      int sync, void *key)
{
	/* The condition comes before the flag. */
	smp_mb();
	WRITE_ONCE(wait->flags, STK_WAIT_WOKEN);
	/* The flag comes before the look at the task's state. */
	smp_mb();
	return default_wake_function(wait, mode, sync, key);
}

/* Returns at once if there has been a wake-up since the last call. */
static inline long wait_woken(wait_queue_t *wait, unsigned int state,
			      long timeout)
{
	set_current_state(state);
	if (!READ_ONCE(wait->flags))
		timeout = schedule_timeout(timeout);
	__set_current_state(TASK_RUNNING);
	WRITE_ONCE(wait->flags, 0);
	/* A wake-up that this has wiped out shows in the caller's next test. */
	smp_mb();
	return timeout;
}
#endif

#endif /* STK_COMPAT_WAITS_H */
