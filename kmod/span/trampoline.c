// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps each CPU's table for stk's own trampoline. While the running task has a tree open, the
 * table is *open*, and wants every site. Otherwise it wants the roots, and the few sites that share
 * an index with one.
 *
 * A table may be open too often, and the first call that finds no use for that shuts it. Only in a
 * task switch must it outlast such calls: the scheduler makes some as the old task, after the
 * tracepoint that tells of the new one. So an open table names the task that may shut it.
 */

#include <linux/smp.h>

#include "source/ftrace.h"
#include "span/trampoline.h"
#include "span/tree.h"

#define STK_ANY_TASK 1UL

DEFINE_PER_CPU(union stk_trampoline_table, stk_trampoline_table) __visible;
/* 0 while the table is shut. */
static DEFINE_PER_CPU(unsigned long, stk_trampoline_shutter);

/* Word by word, since memset() may be hooked. */
static void stk_trampoline_want_all(union stk_trampoline_table *table)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(table->words); i++)
		WRITE_ONCE(table->words[i], U64_MAX);
}

void stk_trampoline_reset(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		stk_trampoline_want_all(
			per_cpu_ptr(&stk_trampoline_table, cpu));
		per_cpu(stk_trampoline_shutter, cpu) = STK_ANY_TASK;
	}
}

void stk_trampoline_add_root(struct stk_tree_span *span, unsigned long site)
{
	u8 index = stk_trampoline_index(site);
	int cpu;

	if (span->roots.wants[index])
		return;
	WRITE_ONCE(span->roots.wants[index], true);
	if (!stk_ftrace_has_trampoline(&span->spans))
		return;
	/* After this, no CPU is still shutting its table with the old roots. */
	kick_all_cpus_sync();
	for_each_possible_cpu(cpu)
		WRITE_ONCE(per_cpu(stk_trampoline_table, cpu).wants[index],
			   true);
}

void stk_trampoline_open(void)
{
	if (raw_cpu_read(stk_trampoline_shutter) ||
	    !READ_ONCE(stk_ftrace_trampoline_user))
		return;
	stk_trampoline_want_all(raw_cpu_ptr(&stk_trampoline_table));
	raw_cpu_write(stk_trampoline_shutter, STK_ANY_TASK);
}

/* The task may have moved, but it has no tree on this CPU either. An NMI may be inside the others. */
static noinline void stk_trampoline_shut(const struct stk_tree_span *span)
{
	unsigned long flags, shutter;
	unsigned int i;

	raw_local_irq_save(flags);
	shutter = raw_cpu_read(stk_trampoline_shutter);
	if (!in_nmi() &&
	    (shutter == STK_ANY_TASK || shutter == (unsigned long)current)) {
		u64 *words = raw_cpu_ptr(&stk_trampoline_table)->words;

		for (i = 0; i < ARRAY_SIZE(span->roots.words); i++)
			WRITE_ONCE(words[i], READ_ONCE(span->roots.words[i]));
		raw_cpu_write(stk_trampoline_shutter, 0);
	}
	raw_local_irq_restore(flags);
}

__visible void stk_trampoline_call(unsigned long site, unsigned long caller,
				   struct ftrace_regs *fregs)
{
	struct stk_tree_span *span = READ_ONCE(stk_ftrace_trampoline_user);
	struct stk_bucket *bucket = stk_slots_bucket(&span->slots, current);

	if (likely(stk_tree_may_want(span, bucket, site)))
		stk_tree_ftrace_hit(site, caller, span, fregs, bucket);
	else if (raw_cpu_read(stk_trampoline_shutter))
		stk_trampoline_shut(span);
}

void stk_trampoline_switch(void *data, STK_SCHED_SWITCH_ARGS(prev, next))
{
	struct stk_tree_span *span = data;

	/* If @prev has a tree, the table is open already. */
	if (READ_ONCE(stk_slots_bucket(&span->slots, next)->used))
		stk_trampoline_open();
	if (raw_cpu_read(stk_trampoline_shutter))
		raw_cpu_write(stk_trampoline_shutter, (unsigned long)next);
	/* With a probe for each, a tree of the scheduler would show the loop over them. */
	if (span->off_cpu)
		stk_tree_time_switch(span, prev, next);
}
