/* SPDX-License-Identifier: GPL-2.0 */
/* Where, and in which context, a hook fired. */
#ifndef STK_BASE_ORIGIN_H
#define STK_BASE_ORIGIN_H

#include <linux/hardirq.h>
#include <linux/ptrace.h>

enum stk_origin_kind {
	STK_AT_FTRACE,
	STK_AT_ENTRY, /* a kprobe on the first instruction */
	STK_AT_INSTRUCTION,
	STK_AT_RETURN, /* the function has already returned */
	STK_AT_SAMPLE, /* an interrupt or a fault came at @regs */
	STK_AT_CALL, /* the kernel called us, and we will return to @caller */
	STK_AT_USER, /* a uprobe; @address is 0, or the function that has returned */
};

/* What a call keeps from its entry, for the programs that run at its return. */
struct stk_saved {
	u64 duration; /* until the return, the time of the entry */
	u32 size;
	u64 values[]; /* struct stk_value */
};

struct stk_origin {
	enum stk_origin_kind kind;
	/* An instruction of the hooked function, or a watchpoint's pc. */
	unsigned long address;
	union {
		/* With STK_AT_FTRACE, STK_AT_RETURN and STK_AT_CALL. */
		unsigned long caller;
		const struct kprobe *kprobe; /* with STK_AT_INSTRUCTION */
	};
	union {
		struct pt_regs *regs;
		struct ftrace_regs *fregs; /* with STK_AT_FTRACE */
		/* With STK_AT_USER: NULL, or as they will be after the return. */
		const struct stk_user_regs *user;
	};
	/* With STK_AT_RETURN: see stk_kretprobe_returning(). */
	unsigned int returning;
	/* The record of a tracepoint or the like, of up to STK_MAX_RAW bytes. */
	unsigned int raw_size;
	const void *raw;
	const struct stk_saved *saved; /* at a return; or NULL */
};

enum stk_context {
	STK_IN_TASK,
	STK_IN_SOFTIRQ,
	STK_IN_HARDIRQ,
	STK_IN_NMI,
};

/*
 * The preempt count of the hooked code. A kprobe's trap may count as an NMI, and is
 * taken off. A kprobe that needs no trap and fires in a real NMI looks the same,
 * so that gets the context beneath.
 */
static __always_inline unsigned int stk_context_count(enum stk_origin_kind kind)
{
	unsigned int count = preempt_count();

	if ((kind == STK_AT_ENTRY || kind == STK_AT_INSTRUCTION) &&
	    count & NMI_MASK)
		count -= NMI_OFFSET + HARDIRQ_OFFSET;
	/* There a softirq can be preempted, so its count is kept in the task. */
	if (STK_IS_RT)
		count |= softirq_count();
	return count;
}

static __always_inline bool stk_in_interrupt(enum stk_origin_kind kind)
{
	return stk_context_count(kind) &
	       (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET);
}

static __always_inline enum stk_context stk_context(enum stk_origin_kind kind)
{
	unsigned int count = stk_context_count(kind);

	/* With no branch, a hook costs the same as it did when it was measured. */
	return !!(count & NMI_MASK) + !!(count & (NMI_MASK | HARDIRQ_MASK)) +
	       !!(count & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET));
}

#endif /* STK_BASE_ORIGIN_H */
