// SPDX-License-Identifier: GPL-2.0
/*
 * Splits a function into blocks, and gives each a kprobe.
 *
 * A block ends at a jump, before the target of one, and also at a call, so that its step comes
 * in the right place among the children. All of a block runs if any of it does, so its probe
 * goes on the first of its instructions that can have one.
 */

#include <linux/slab.h>

#include "compat/kretprobe.h"
#include "source/accepted.h"
#include "source/ftrace.h"
#include "span/body.h"

/* More instructions than any atomic loop has. */
#define STK_MAX_EXCLUSIVE 16

struct stk_split_block {
	struct stk_text_range block;
	unsigned long successors[2]; /* or 0 */
	struct stk_step *step; /* NULL if it has no probe */
};

struct stk_splitter {
	struct stk_body body;
	struct stk_text_range function;
	unsigned long entry; /* up to here, the call may not be in its tree yet */
	struct stk_split_block *blocks; /* NULL while they are only counted */
	unsigned int count;
	unsigned int room; /* in @blocks */
	/* Instructions that may still be of an atomic loop. */
	unsigned int exclusive;
};

static bool stk_steps_ends_block(const struct stk_insn *insn)
{
	return !insn->goes_on || (insn->flow >= STK_FLOW_CALL &&
				  insn->flow <= STK_FLOW_JUMP_POINTER);
}

/* A sweep marks only the targets in its own part. */
static void stk_steps_mark_across(struct stk_code *from, struct stk_code *to)
{
	stk_code_rewind(to);
	stk_code_for_each(from)
	{
		if (from->insn.flow == STK_FLOW_JUMP && from->insn.is_sure)
			stk_code_mark_target(to, from->insn.target);
	}
}

static int stk_steps_take(struct stk_splitter *splitter,
			  struct stk_split_block *block,
			  const struct stk_insn *insn)
{
	struct stk_hooks *hooks = splitter->body.hooks;
	struct stk_step *step;

	block->block.size = insn->address + insn->size - block->block.start;
	block->successors[0] = insn->goes_on ? insn->address + insn->size : 0;
	block->successors[1] = insn->flow == STK_FLOW_JUMP ? insn->target : 0;
	if (!block->step && insn->is_sure && !insn->is_fragile &&
	    insn->flow != STK_FLOW_INVALID &&
	    insn->address - splitter->function.start >
		    splitter->entry - splitter->function.start) {
		step = stk_kprobe_add_step(&hooks->kprobes, hooks->capture,
					   insn->address);
		if (IS_ERR(step))
			return PTR_ERR(step) == -ENOMEM ? -ENOMEM : 0;
		step->function = splitter->function;
		block->step = step;
	}
	if (block->step) {
		block->step->block = block->block;
		block->step->jumps_anywhere = insn->flow ==
					      STK_FLOW_JUMP_POINTER;
	}
	return 0;
}

static void stk_steps_spare_atomics(struct stk_splitter *splitter,
				    struct stk_code *part)
{
	u32 word = stk_code_le32(part->bytes +
				 (part->insn.address - part->start)) &
		   STK_ISA.exclusive.mask;

	if (word && word == STK_ISA.exclusive.load)
		splitter->exclusive = STK_MAX_EXCLUSIVE;
	if (!splitter->exclusive)
		return;
	part->insn.is_fragile = true;
	splitter->exclusive = word == STK_ISA.exclusive.store ?
				      0 :
				      splitter->exclusive - 1;
}

static int stk_steps_split(struct stk_splitter *splitter, struct stk_code *part)
{
	unsigned long next = 0; /* where the block goes on, if it does */
	int err = 0;

	stk_code_for_each(part)
	{
		const struct stk_insn *insn = &part->insn;
		bool is_entry = insn->address - splitter->function.start <=
				splitter->entry - splitter->function.start;

		if (insn->address != next ||
		    (!is_entry && stk_code_is_target(part, next))) {
			/* Where there is data among the code, a sweep can find new targets. */
			if (splitter->blocks &&
			    splitter->count == splitter->room)
				return -E2BIG;
			if (splitter->blocks)
				splitter->blocks[splitter->count].block.start =
					insn->address;
			splitter->count++;
		}
		stk_steps_spare_atomics(splitter, part);
		if (splitter->blocks)
			err = stk_steps_take(
				splitter,
				&splitter->blocks[splitter->count - 1], insn);
		if (err)
			break;
		next = is_entry || !stk_steps_ends_block(insn) ?
			       insn->address + insn->size :
			       0;
		cond_resched();
	}
	return err;
}

static int stk_steps_split_all(struct stk_splitter *splitter)
{
	int err;

	splitter->count = 0;
	err = stk_steps_split(splitter, &splitter->body.parts[0]);
	if (err)
		return err;
	return stk_steps_split(splitter, &splitter->body.parts[1]);
}

/* Tells the blocks that lead to @unprobed of it. */
static void stk_steps_mark_unprobed(const struct stk_splitter *splitter,
				    const struct stk_text_range *unprobed)
{
	const struct stk_split_block *block;
	unsigned int i;

	for (block = splitter->blocks;
	     block < splitter->blocks + splitter->count; block++) {
		for (i = 0; block->step && i < ARRAY_SIZE(block->successors);
		     i++) {
			if (block->successors[i] == unprobed->start)
				block->step->unprobed[i] = *unprobed;
		}
	}
}

static int stk_steps_probe(struct stk_splitter *splitter,
			   struct stk_hook *request,
			   struct netlink_ext_ack *extack)
{
	struct stk_code *parts = splitter->body.parts;
	unsigned int i;
	size_t size;
	int err;

	stk_steps_mark_across(&parts[0], &parts[1]);
	stk_steps_mark_across(&parts[1], &parts[0]);
	stk_steps_split_all(splitter);
	if (splitter->count > STK_MAX_STEPS)
		return stk_refuse(
			extack, -E2BIG,
			"the function has more than " __stringify(
				STK_MAX_STEPS) " blocks; step through one of its children");
	splitter->room = 2 * splitter->count;
	size = splitter->room * sizeof(*splitter->blocks);
	splitter->blocks = kvzalloc(size, GFP_KERNEL);
	if (!splitter->blocks)
		return -ENOMEM;
	err = stk_steps_split_all(splitter);
	request->refusal = STK_REFUSAL_BLACKLIST;
	for (i = 0; i < splitter->count; i++) {
		if (splitter->blocks[i].step)
			request->refusal = STK_REFUSAL_NONE;
		else
			stk_steps_mark_unprobed(splitter,
						&splitter->blocks[i].block);
	}
	kvfree(splitter->blocks);
	return err;
}

int stk_steps_add(struct stk_span_source *spans, struct stk_hook *request,
		  struct netlink_ext_ack *extack)
{
	struct stk_hooks *hooks = spans->capture->hooks;
	LIST_HEAD(borrowed);
	struct stk_splitter splitter = {
		.body = { hooks, &borrowed },
		.function = { hooks->name.start, hooks->name.size },
	};
	struct stk_text_range function = splitter.function;
	int err = 0;

	splitter.entry =
		max(function.start + stk_arch_site_size(function.start),
		    stk_ftrace_site(function.start, function.size));
	if (stk_body_read(&splitter.body, function.start, function.size))
		err = stk_steps_probe(&splitter, request, extack);
	else
		request->refusal = STK_REFUSAL_INSTRUCTION;
	stk_body_free(&splitter.body);
	hooks->is_stuck |= !stk_kprobes_remove(&borrowed);
	return err;
}

/* One block, with room for a probe behind its first instruction. */
static noinline long stk_steps_dummy(long value)
{
	asm volatile("nop\n nop" : "+r"(value) : : "memory");
	return value;
}

int stk_steps_add_own(struct stk_tree_span *span,
		      struct netlink_ext_ack *extack)
{
	struct stk_hook request = {};

	if (!stk_symbol_lookup(&span->spans.capture->hooks->name,
			       (unsigned long)stk_steps_dummy & ~STK_THUMB_BIT))
		return 0;
	return stk_steps_add(&span->spans, &request, extack);
}

void stk_steps_measure(struct stk_tree_span *span, struct stk_slot *slot)
{
	s32 left_over = stk_cost_measure(span, slot, stk_steps_dummy, NULL) -
			stk_cost_measure(span, slot, stk_cost_plain, NULL);

	stk_cost_correct(&span->step_cost, left_over);
}
