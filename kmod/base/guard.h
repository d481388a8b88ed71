/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The section that every handler runs in.
 *
 * Interrupts are off inside it. That costs a few cycles, and buys exact counts:
 * the code that enters an interrupt runs before preempt_count() tells of it, so
 * with interrupts on, a real event there would look like recursion. What is
 * left to nest is an NMI, and a breakpoint trap, which x86 counts as one.
 *
 * The section is also an RCU read-side section, if stk_guard_watched().
 */
#ifndef STK_BASE_GUARD_H
#define STK_BASE_GUARD_H

#include <linux/cpumask.h>
#include <linux/hardirq.h>
#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/rcupdate.h>
#include <linux/smp.h>

/* Bit n: this CPU is in a handler that began n NMIs deep. */
DECLARE_PER_CPU(unsigned int, stk_guard_held);

struct stk_guard {
	unsigned long irq_flags;
	unsigned int outer; /* the handlers that this one interrupted */
};

static __always_inline unsigned int stk_nmi_depth(void)
{
	return (preempt_count() & NMI_MASK) >> NMI_SHIFT;
}

/* With this option, lockdep compares its view of the flags with the CPU's. */
static __always_inline bool stk_guard_tells_lockdep(
	const struct stk_guard *guard)
{
	return IS_ENABLED(CONFIG_DEBUG_LOCKDEP) &&
	       !raw_irqs_disabled_flags(guard->irq_flags);
}

/*
 * Any context. Fails if a handler itself made the call, which is no event.
 *
 * The raw and notrace forms are needed until the bit is set, because the others
 * call functions that may be hooked.
 */
static __always_inline bool stk_guard_enter(struct stk_guard *guard)
{
	unsigned int depth = stk_nmi_depth();

	raw_local_irq_save(guard->irq_flags);
	guard->outer = raw_cpu_read(stk_guard_held);
	if (unlikely(guard->outer >> depth)) {
		raw_local_irq_restore(guard->irq_flags);
		return false;
	}
	raw_cpu_write(stk_guard_held, guard->outer | 1U << depth);
	/* Lockdep knows nothing of raw_local_irq_save(). Also a barrier. */
	preempt_disable_notrace();
	if (stk_guard_tells_lockdep(guard))
		trace_hardirqs_off();
	return true;
}

static __always_inline void stk_guard_exit(const struct stk_guard *guard)
{
	if (stk_guard_tells_lockdep(guard))
		trace_hardirqs_on();
	preempt_enable_notrace();
	raw_cpu_write(stk_guard_held, guard->outer);
	raw_local_irq_restore(guard->irq_flags);
}

/*
 * Around code that may fault. A fault tells lockdep that interrupts are off, and nothing
 * would take that back.
 */
static __always_inline bool stk_guard_hides_irqs(const struct stk_guard *guard)
{
	return IS_ENABLED(CONFIG_TRACE_IRQFLAGS) &&
	       !raw_irqs_disabled_flags(guard->irq_flags) &&
	       !stk_guard_tells_lockdep(guard);
}

static __always_inline void stk_guard_allow_faults(const struct stk_guard *guard)
{
	if (stk_guard_hides_irqs(guard))
		trace_hardirqs_off();
}

static __always_inline void stk_guard_end_faults(const struct stk_guard *guard)
{
	if (stk_guard_hides_irqs(guard))
		trace_hardirqs_on();
}

/* Whether stk_guard_wait() waits for this CPU. Inside the guard. */
static __always_inline bool stk_guard_watched(void)
{
	/* RCU watches an offline CPU, and yet does not wait for it. */
	return rcu_is_watching() && cpu_online(raw_smp_processor_id());
}

void stk_guard_wait(void);

#endif /* STK_BASE_GUARD_H */
