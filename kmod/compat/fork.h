/* SPDX-License-Identifier: GPL-2.0 */
/* A hook on every fork, in the parent, before the child runs. */
#ifndef STK_COMPAT_FORK_H
#define STK_COMPAT_FORK_H

#include "arch/arch.h"
#include "base/tracepoint.h"

typedef void (*stk_fork_handler)(void *data, struct task_struct *parent,
				 struct task_struct *child);

#if defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_KRETPROBES) || \
	!defined(stk_arch_first_argument)

#define STK_HAS_FORK_HOOK IS_ENABLED(CONFIG_TRACEPOINTS)
#define STK_FORK_HOOK_IS_KPROBE false
#define STK_FORK_METHOD "the sched_process_fork tracepoint"

struct stk_fork_hook {
	struct stk_tracepoint tp;
};

/* Both may sleep. Detaching a zeroed hook does nothing. */
static inline int stk_fork_attach(struct stk_fork_hook *hook,
				  stk_fork_handler handler, void *data)
{
	return stk_tracepoint_attach(&hook->tp, "sched_process_fork", handler,
				     data);
}

static inline void stk_fork_detach(struct stk_fork_hook *hook)
{
	stk_tracepoint_detach(&hook->tp);
}

#else

#define STK_HAS_FORK_HOOK true
#define STK_FORK_HOOK_IS_KPROBE true
#define STK_FORK_METHOD "a kprobe on wake_up_new_task"

struct stk_fork_hook {
	struct kprobe kp;
	stk_fork_handler handler;
	void *data;
	bool attached;
};

static inline int stk_fork_hit(struct kprobe *kp, struct pt_regs *regs)
{
	struct stk_fork_hook *hook = container_of(kp, struct stk_fork_hook, kp);

	hook->handler(hook->data, current,
		      (struct task_struct *)stk_arch_first_argument(regs));
	return 0;
}

static inline int stk_fork_attach(struct stk_fork_hook *hook,
				  stk_fork_handler handler, void *data)
{
	int err;

	hook->kp.symbol_name = "wake_up_new_task";
	hook->kp.pre_handler = stk_fork_hit;
	hook->handler = handler;
	hook->data = data;
	err = register_kprobe(&hook->kp);
	hook->attached = !err;
	return err;
}

static inline void stk_fork_detach(struct stk_fork_hook *hook)
{
	if (hook->attached)
		unregister_kprobe(&hook->kp);
}

#endif

#endif /* STK_COMPAT_FORK_H */
