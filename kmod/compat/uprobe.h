/* SPDX-License-Identifier: GPL-2.0 */
/* The interface of uprobes. */
#ifndef STK_COMPAT_UPROBE_H
#define STK_COMPAT_UPROBE_H

#include <linux/sched.h>
#include <linux/uprobes.h>
#include <stk/record.h>

#define STK_HAS_SEMAPHORES                          \
	(IS_ENABLED(HAVE_UPROBE_REGISTER_REFCTR) || \
	 IS_ENABLED(HAVE_UPROBE_UNREGISTER_NOSYNC))

/*
 * Steps through the returns that uprobes have taken over, from *@at, which starts
 * as NULL. The list can have freed entries while a return is handled. Any context.
 */
static inline bool stk_uprobe_next_return(struct task_struct *task, void **at,
					  struct stk_word *word)
{
#ifdef HAVE_UPROBE_RETURN_STACK
	struct return_instance *from = *at, *next;
	struct uprobe_task *utask = READ_ONCE(task->utask);
	unsigned long stack, address;

	if (!utask ||
	    copy_from_kernel_nofault(
		    &next, from ? &from->next : &utask->return_instances,
		    sizeof(next)) ||
	    !next ||
	    copy_from_kernel_nofault(&stack, &next->stack, sizeof(stack)) ||
	    copy_from_kernel_nofault(&address, &next->orig_ret_vaddr,
				     sizeof(address)))
		return false;
	*word = (struct stk_word){ stack, address };
	*at = next;
	return true;
#else
	return false;
#endif
}

/* Whether the current task has returns that were taken over and can't be stepped through. */
static inline bool stk_uprobe_hides_returns(void)
{
#if defined(CONFIG_UPROBES) && !defined(HAVE_UPROBE_RETURN_STACK)
	return current->utask && current->utask->depth;
#else
	return false;
#endif
}

#ifdef CONFIG_UPROBES

/* The parameters of a handler, from its registers on, and those of a filter. */
#ifdef HAVE_UPROBE_SESSION
#define STK_UPROBE_REGS(regs) struct pt_regs *regs, __u64 *data
#else
#define STK_UPROBE_REGS(regs) struct pt_regs *regs
#endif

#ifdef HAVE_UPROBE_FILTER_CTX
#define STK_UPROBE_MM(mm) enum uprobe_filter_ctx when, struct mm_struct *mm
#else
#define STK_UPROBE_MM(mm) struct mm_struct *mm
#endif

#ifndef HAVE_D_REAL_INODE
#define d_real_inode(dentry) ((dentry)->d_inode)
#endif

struct stk_consumer {
	struct uprobe_consumer consumer;
	struct uprobe *uprobe;
	bool registered;
};

/* These may sleep. Handlers can still run until uprobe_unregister_sync(). */
static inline int stk_consumer_register(struct stk_consumer *user,
					struct inode *inode, loff_t offset,
					loff_t semaphore)
{
	int err;

#if defined(HAVE_UPROBE_UNREGISTER_NOSYNC)
	user->uprobe = uprobe_register(inode, offset, semaphore,
				       &user->consumer);
	err = PTR_ERR_OR_ZERO(user->uprobe);
#elif defined(HAVE_UPROBE_REGISTER_REFCTR)
	err = uprobe_register_refctr(inode, offset, semaphore, &user->consumer);
#else
	err = uprobe_register(inode, offset, &user->consumer);
#endif
	user->registered = !err;
	return err;
}

static inline void stk_consumer_unregister(struct stk_consumer *user,
					   struct inode *inode, loff_t offset)
{
	if (!user->registered)
		return;
#ifdef HAVE_UPROBE_UNREGISTER_NOSYNC
	uprobe_unregister_nosync(user->uprobe, &user->consumer);
#else
	uprobe_unregister(inode, offset, &user->consumer);
#endif
	user->registered = false;
}

#ifndef HAVE_UPROBE_UNREGISTER_NOSYNC
#define uprobe_unregister_sync() ((void)0)
#endif

#endif /* CONFIG_UPROBES */

#endif /* STK_COMPAT_UPROBE_H */
