/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kretprobes as they are since Linux 5.11: they take no lock, and a task's
 * hijacked returns can be looked up. Only with CONFIG_KRETPROBES.
 */
#ifndef STK_COMPAT_KRETPROBE_H
#define STK_COMPAT_KRETPROBE_H

#include <linux/kprobes.h>

#include "arch/arch.h"
#include "compat/hijack.h"
#include "compat/tracing.h"

/* Where a kprobe has a fault handler, the kernel counts each fault as a missed hit. */
#ifdef HAVE_KPROBE_FAULT_HANDLER
#define stk_kprobe_on_fault(kp, handler) ((kp)->fault_handler = (handler))
#else
#define stk_kprobe_on_fault(kp, handler) ((void)(handler))
#endif

struct stk_kretprobe {
	struct kretprobe rp;
#ifdef HAVE_KRETPROBE_LOCKS
	kretprobe_handler_t entry_handler;
	kretprobe_handler_t handler;
	size_t note_offset;
#endif
};

/* At most what registering takes. Since Linux 6.7, each possible CPU has a slot for every call. */
static inline size_t stk_kretprobe_memory(const struct kretprobe *rp)
{
	size_t slots = roundup_pow_of_two(rp->maxactive) * sizeof(void *) +
		       SMP_CACHE_BYTES;
	size_t instance = roundup_pow_of_two(sizeof(struct kretprobe_instance) +
					     rp->data_size);

	return rp->maxactive * instance +
	       (STK_HAS_OBJPOOL ? num_possible_cpus() * PAGE_ALIGN(slots) : 0);
}

/* In a return handler. The instance itself may hold another's trampoline. */
static inline unsigned long stk_kretprobe_caller(struct kretprobe_instance *ri,
						 struct pt_regs *regs)
{
#ifdef CONFIG_KRETPROBE_ON_RETHOOK
	return instruction_pointer(regs);
#else
	return (unsigned long)ri->ret_addr;
#endif
}

/*
 * In a return handler, the returning call is still on the task's list. This is how
 * many of its entries there hold a real address: the kernel has filled in those up
 * to @ri, and if that was not the first to take the return, one more follows. The
 * entry handler asks the first function, and passes its answer on to the second.
 */
#if defined(STK_ARCH_HIJACKS_BY_ORDER) && !defined(HAVE_KRETPROBE_LOCKS) && \
	!defined(CONFIG_KRETPROBE_ON_RETHOOK)
static inline bool stk_kretprobe_stacked(struct pt_regs *regs)
{
	unsigned long key;

	return stk_hijack_is_kretprobe(stk_arch_return_address(regs, &key));
}

static inline unsigned int stk_kretprobe_returning(
	struct kretprobe_instance *ri, bool stacked)
{
	struct llist_node *node = current->kretprobe_instances.first;
	unsigned int count = 1 + stacked;

	for (; node && node != &ri->llist; node = node->next)
		count++;
	return count;
}
#else
#define stk_kretprobe_stacked(regs) false
#define stk_kretprobe_returning(ri, stacked) 0
#endif

#ifdef HAVE_KRETPROBE_LOCKS

#define get_kretprobe(ri) ((ri)->rp)

/* These may sleep. Call the second after the kretprobe is unregistered. */
int stk_kretprobe_register(struct stk_kretprobe *probe);
void stk_kretprobe_release(struct stk_kretprobe *probe);

/* May sleep. The two below work only in between. */
int stk_kretprobe_lend(void);
void stk_kretprobe_unlend(void);
/* Sleeps until a call costs what it will from then on. */
void stk_kretprobe_settle(void);

/*
 * Inside the guard. Runs the probe's pre_handler on @regs, unless kprobes are
 * busy on this CPU, which is also what the second tells.
 */
bool stk_kretprobe_call(struct stk_kretprobe *probe, struct pt_regs *regs);
#define stk_kretprobe_busy() (!stk_kretprobe_call(NULL, NULL))

/* What stk's own kretprobes took from the place @key of @task, or 0. */
unsigned long stk_kretprobe_noted(struct task_struct *task, unsigned long key);
/* The address of the trampoline, or 0. May sleep. */
unsigned long stk_kretprobe_find_trampoline(void);

#else

#define stk_kretprobe_register(probe) register_kretprobe(&(probe)->rp)
#define stk_kretprobe_release(probe) ((void)(probe))
#define stk_kretprobe_lend() 0
#define stk_kretprobe_unlend() ((void)0)
#define stk_kretprobe_settle() ((void)0)
#define stk_kretprobe_busy() false

static __always_inline bool stk_kretprobe_call(struct stk_kretprobe *probe,
					       struct pt_regs *regs)
{
	probe->rp.kp.pre_handler(&probe->rp.kp, regs);
	return true;
}

#endif

#endif /* STK_COMPAT_KRETPROBE_H */
