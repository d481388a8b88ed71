/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernels, included ahead of every file. */
#ifndef STK_COMPAT_H
#define STK_COMPAT_H

#define pr_fmt(fmt) "stk: " fmt

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/rethook.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

/* The text of a module, or the part of it that is freed after its init. */
static inline void stk_module_text(const struct module *mod, bool init,
				   unsigned long *start, unsigned long *size)
{
	const struct module_layout *layout = init ? &mod->init_layout :
						    &mod->core_layout;

	*start = (unsigned long)layout->base;
	*size = layout->text_size;
}

/*
 * The address that @slot of @task's stack held before a kretprobe took it over,
 * or 0. After a tail call several have, and the oldest knows the real one. The
 * task may be running, so the list may be changing or stale. Any context.
 */
static inline unsigned long stk_hijacked_return(struct task_struct *task,
						unsigned long slot)
{
	struct llist_node *next = READ_ONCE(task->rethooks.first);
	unsigned int budget = THREAD_SIZE / sizeof(long);
	unsigned long address = 0;
	struct rethook_node node;

	while (next && budget-- &&
	       !copy_from_kernel_nofault(
		       &node, container_of(next, struct rethook_node, llist),
		       sizeof(node))) {
		if (node.frame == slot)
			address = node.ret_addr;
		else if (address)
			break;
		next = node.llist.next;
	}
	return address;
}

/* On x86-64 every hook gets the arguments, sp and bp, laid out as a pt_regs. */
#define STK_FTRACE_FLAGS 0

static inline struct pt_regs *stk_ftrace_regs(struct ftrace_regs *fregs)
{
	return (struct pt_regs *)fregs;
}

/* In a return handler. The instance itself may hold another's trampoline. */
static inline unsigned long stk_kretprobe_caller(struct kretprobe_instance *ri,
						 struct pt_regs *regs)
{
	return instruction_pointer(regs);
}

#endif /* STK_COMPAT_H */
