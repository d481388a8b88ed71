// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the word of stk's own trampoline set wherever the running task has a tree open, so that all
 * other calls cost three instructions.
 *
 * The word may be set too often, and the first call that finds no use for it clears it. Only in a
 * task switch must it outlast such calls: the scheduler makes some as the old task, after the
 * tracepoint that tells of the new one. So there the word is the task that may clear it.
 *
 * Roots don't depend on the word. A second ftrace_ops on their sites sends them the usual way.
 */

#include "source/ftrace.h"
#include "span/tree.h"

__visible DEFINE_PER_CPU(unsigned long, stk_trampoline_word);

/* A task that is moved meanwhile has no tree open on its new CPU either. */
__visible void stk_trampoline_call(unsigned long site, unsigned long caller,
				   struct ftrace_regs *fregs)
{
	struct stk_tree_span *span = READ_ONCE(stk_ftrace_trampoline_user);
	struct stk_bucket *bucket = stk_slots_bucket(&span->slots, current);
	unsigned long word;

	if (likely(READ_ONCE(bucket->used)) ||
	    READ_ONCE(span->rehearsal.task)) {
		stk_tree_ftrace_hit(site, caller, span, fregs, bucket);
		return;
	}
	word = this_cpu_read(stk_trampoline_word);
	if (word == STK_TRAMPOLINE_OPEN || word == (unsigned long)current)
		this_cpu_write(stk_trampoline_word, 0);
}

void stk_trampoline_switch(void *data, STK_SCHED_SWITCH_ARGS(prev, next))
{
	struct stk_tree_span *span = data;
	bool is_wanted = READ_ONCE(stk_slots_bucket(&span->slots, prev)->used) |
			 READ_ONCE(stk_slots_bucket(&span->slots, next)->used);

	raw_cpu_write(stk_trampoline_word, is_wanted ? (unsigned long)next : 0);
	/* With a probe for each, a tree of the scheduler would show the loop over them. */
	if (span->off_cpu)
		stk_tree_time_switch(span, prev, next);
}
