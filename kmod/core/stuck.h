/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Once ftrace has shut itself down, a hook or a kprobe on one of its sites can't be
 * removed. It is stuck: its memory, its capture and the module must stay.
 */
#ifndef STK_CORE_STUCK_H
#define STK_CORE_STUCK_H

#include <linux/kprobes.h>
#include <linux/module.h>

static inline void stk_stuck(void)
{
	__module_get(THIS_MODULE);
	pr_warn_ratelimited(
		"stk: ftrace has shut itself down with a hook in place; the module stays until a reboot\n");
}

/* Once, after unregistering @kp, which has no other way to tell of a failure. */
static inline bool stk_kprobe_is_stuck(const struct kprobe *kp)
{
	if (!IS_ENABLED(CONFIG_KPROBES) || kp->addr)
		return false;
	stk_stuck();
	return true;
}

#endif /* STK_CORE_STUCK_H */
